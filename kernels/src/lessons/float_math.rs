//! What Rust's floats do on a GPU: each operator and each method of `Math`, chosen by its number.

use vecadd_device::prelude::*;

macro_rules! functions {
    (|$x:ident, $y:ident| $($name:literal $ulps:literal $body:expr;)*) => {
        /// Each function's name, and by how many units in the last place a GPU's result may differ
        /// from the CPU's.
        pub const FUNCTIONS: &[(&str, u32)] = &[$(($name, $ulps)),*];

        /// The function with this place in [`FUNCTIONS`].
        pub fn evaluate<T: Math>(number: usize, $x: T, $y: T) -> T {
            let mut places = 0..;
            $(if places.next() == Some(number) {
                return $body;
            })*
            panic!("there is no function {number}")
        }
    };
}

functions! { |x, y|
    "x * y - y / x" 0 x * y - y / x;
    "%" 0 x % y;
    "rem_euclid" 0 x.rem_euclid(y);
    "div_euclid" 0 x.div_euclid(y);
    "clamp" 0 x.clamp(T::from_f64(-0.5), T::from_f64(7.0));
    "mul_add" 0 x.mul_add(y, x);
    "sqrt" 0 x.sqrt();
    "abs" 0 x.abs();
    "signum" 0 x.signum();
    "copysign" 0 x.copysign(y);
    "min" 0 x.min(y);
    "max" 0 x.max(y);
    "floor" 0 x.floor();
    "ceil" 0 x.ceil();
    "trunc" 0 x.trunc();
    "fract" 0 x.fract();
    "round" 0 x.round();
    "round_ties_even" 0 x.round_ties_even();
    "rsqrt" 2 x.rsqrt();
    "cbrt" 5 x.cbrt();
    "hypot" 4 x.hypot(y);
    "powi" 4 x.powi(3);
    "powf" 10 x.powf(y);
    "exp" 3 x.exp();
    "exp2" 3 x.exp2();
    "exp_m1" 2 x.exp_m1();
    "ln" 2 x.ln();
    "ln_1p" 2 x.ln_1p();
    "log2" 3 x.log2();
    "log10" 4 x.log10();
    "sin" 3 x.sin();
    "cos" 3 x.cos();
    "tan" 5 x.tan();
    "asin" 5 x.asin();
    "acos" 4 x.acos();
    "atan" 3 x.atan();
    "atan2" 5 x.atan2(y);
    "sinh" 5 x.sinh();
    "cosh" 4 x.cosh();
    "tanh" 4 x.tanh();
}

kernel! {
    /// Applies the function of this number to each pair that has a thread. An unknown number panics.
    pub unsafe fn evaluate_each<T: Math>(thread: Thread, number: usize, x: Input<T>, y: Input<T>, out: Output<T>) {
        let i = thread.index();
        if i < out.len() {
            // SAFETY: no other thread has this `i`.
            unsafe { out.set(i, evaluate(number, x.get(i), y.get(i))) }
        }
    }
    types: [f32, f64],
}
