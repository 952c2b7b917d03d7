//! The element-wise operations of the STREAM benchmark, apart from the add.

use vecadd_device::{transform, Real};

/// `a`.
#[transform(types = [f32, f64])]
pub fn copy<T: Real>(a: T) -> T {
    a
}

/// `factor * a`.
#[transform(types = [f32, f64])]
pub fn scale<T: Real>(a: T, #[scalar] factor: T) -> T {
    factor * a
}

/// `a + factor * b`, rounded after the multiply and again after the add.
#[transform(types = [f32, f64])]
pub fn triad<T: Real>(a: T, b: T, #[scalar] factor: T) -> T {
    a + factor * b
}
