//! A sum, a maximum and an argmax.
#![forbid(unsafe_code)]

use vecadd_device::prelude::*;

/// The sum.
#[reduce(|a, b| a + b)]
pub fn sum(x: f32) -> f32 {
    x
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
