//! A sum, two sums at once, a maximum and an argmax.
#![forbid(unsafe_code)]

use vecadd_device::prelude::*;

/// The sum.
#[reduce(|a, b| a + b)]
pub fn sum(x: f32) -> f32 {
    x
}

/// The sums of the elements and of their squares, which give the mean and the variance.
#[reduce(|a, b| (a.0 + b.0, a.1 + b.1))]
pub fn moments(x: f32) -> (f64, f64) {
    let x = f64::from(x);
    (x, x * x)
}

/// Whether `later` takes the lead from `earlier`. As in NumPy, a NaN beats any number, and the first wins a tie.
fn beats(later: f32, earlier: f32) -> bool {
    !(later <= earlier || earlier.is_nan())
}

/// The greatest element. `f32::max` would skip NaNs, and may give either of two zeros.
#[reduce(|a, b| if beats(b, a) { b } else { a })]
pub fn maximum(x: f32) -> f32 {
    x
}

/// An element and its place.
#[derive(Clone, Copy, Debug, PartialEq, Plain)]
#[repr(C)]
pub struct Peak {
    /// Where it is.
    pub index: usize,
    /// What it is.
    pub value: f32,
}

/// The greatest element, and where it first occurs.
#[reduce(|a, b| if beats(b.value, a.value) { b } else { a })]
pub fn argmax(value: f32, #[index] index: usize) -> Peak {
    Peak { index, value }
}
