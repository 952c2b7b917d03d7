//! Kernels that only rustc's back end compiles.

use glam::{Quat, Vec3};
use vecadd_device::prelude::*;

kernel! {
    /// Turns a random point about a random axis. There must be a thread for each element.
    pub unsafe fn scatter(thread: Thread, seed: u64, out: Output<f32>) {
        let product = u128::from(seed) * (thread.index() as u128 + 0x9e37_79b9_7f4a_7c15);
        let [x, y, z, u, v, w, angle] = dice::throws((product % 1_000_000_000_000_037) as u64);
        let Some(axis) = Vec3::new(u, v, w).try_normalize() else { return };
        let turned = Quat::from_axis_angle(axis, angle * 100.0) * Vec3::new(x, y, z);
        let value = if let Some(unit) = turned.try_normalize() && unit.x > 0.0 { unit.y } else { turned.length() % 0.3 };
        // SAFETY: no other thread has this index.
        unsafe { out.set(thread.index(), value) }
    }
}

#[cfg(feature = "loaded")]
#[transform]
pub fn six(_throw: u32) -> u32 {
    6
}

macro_rules! functions {
    ($($name:ident($($argument:expr)?)),* ; $y:ident) => {
        /// The methods of `Math` that take a tolerance.
        pub const FUNCTIONS: &[&str] = &[$(stringify!($name)),*];

        #[inline(never)]
        fn apply<T: Math>(x: T, $y: T, number: usize) -> T {
            let all: &[fn(T, T) -> T] = &[$(|x, #[allow(unused)] $y| x.$name($($argument)?)),*];
            all[number](x, $y)
        }
    };
}

functions!(
    cbrt(), hypot(y), powi(-7), powf(y), exp(), exp2(), exp_m1(), ln(), ln_1p(), log2(), log10(), sin(),
    cos(), tan(), asin(), acos(), atan(), atan2(y), sinh(), cosh(), tanh(); y
);

/// The function of this number.
#[transform(types = [f32, f64])]
pub fn function<T: Math>(x: T, y: T, #[scalar] number: usize) -> T {
    apply(x, y, number)
}
