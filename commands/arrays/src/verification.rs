//! Finds wrong elements, and describes them for reports.

use serde::{Deserialize, Serialize};
use std::fmt;
use vecadd_host::element::{Dtype, Number};
use vecadd_host::verifier::wrong_sums;
use vecadd_host::with_dtype;

/// A wrong element, with its values as text: JSON has no NaN, and readers round large integers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrongElement {
    pub index: usize,
    pub a: String,
    pub b: String,
    pub expected: String,
    pub got: String,
}

impl fmt::Display for WrongElement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, a, b, expected, got } = self;
        write!(f, "[{index}] {a} + {b}: expected {expected}, got {got}")
    }
}

#[derive(Default)]
pub struct Mismatches {
    pub count: usize,
    pub first: Vec<WrongElement>,
}

/// The library's verifier, on arrays of one length.
pub fn verify(dtype: Dtype, a: &[u8], b: &[u8], sum: &[u8]) -> Mismatches {
    let found = wrong_sums(dtype, [a, b, sum]);
    let describe = |&index: &usize| {
        let [a, b, got] = [a, b, sum].map(|array| bits_at(dtype, array, index));
        let expected =
            with_dtype!(dtype, T => T::from_low_bits(a).reference_sum(T::from_low_bits(b)).bits());
        let [a, b, expected, got] = [a, b, expected, got].map(|bits| text_of(dtype, bits));
        WrongElement { index, a, b, expected, got }
    };
    Mismatches { count: found.count, first: found.first.iter().map(describe).collect() }
}

/// How many elements have other bits, where any NaN equals any NaN.
pub fn count_differing(dtype: Dtype, x: &[u8], y: &[u8]) -> usize {
    let differs = |&index: &usize| {
        let [x, y] = [x, y].map(|array| bits_at(dtype, array, index));
        with_dtype!(dtype, T => !T::from_low_bits(x).is_same(T::from_low_bits(y)))
    };
    if x == y { 0 } else { (0..x.len() / dtype.size()).filter(differs).count() }
}

pub fn bits_at(dtype: Dtype, array: &[u8], index: usize) -> u64 {
    let (mut bits, size) = ([0; 8], dtype.size());
    bits[..size].copy_from_slice(&array[index * size..][..size]);
    u64::from_le_bytes(bits)
}

/// The element with these bits, as Rust writes it.
pub fn text_of(dtype: Dtype, bits: u64) -> String {
    with_dtype!(dtype, T => format!("{:?}", T::from_low_bits(bits)))
}
