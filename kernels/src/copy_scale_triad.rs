//! The element-wise operations of the STREAM benchmark, apart from the add.

use vecadd_device::{elementwise, Real};

elementwise! {
    /// `a`.
    pub fn copy<T: Real>(a: T) -> T {
        a
    }
    types: [f32, f64],
}

elementwise! {
    /// `factor * a`.
    pub fn scale<T: Real>(a: T; factor: T) -> T {
        factor * a
    }
    types: [f32, f64],
}

elementwise! {
    /// `a + factor * b`, rounded after the multiply and again after the add.
    pub fn triad<T: Real>(a: T, b: T; factor: T) -> T {
        a + factor * b
    }
    types: [f32, f64],
}
