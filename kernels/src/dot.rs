//! The dot product.

use vecadd_device::{reduce, Real};

/// The sum of the products, each of which is rounded.
#[reduce(|left, right| left + right, types = [f32, f64])]
pub fn dot<T: Real>(a: T, b: T) -> T {
    a * b
}
