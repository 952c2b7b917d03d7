//! Generated inputs, and outputs that cannot pass by being left alone.

use crate::shared::value::Value;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fmt;
use vecadd_host::base::{for_each_chunk_mut, zeroed_vec};
use vecadd_host::element::Number;
use vecadd_host::{Element, Verification};

/// SplitMix64's finaliser. Every bit of the index reaches every bit of the result, so an index
/// that was truncated or shifted gives other values.
#[inline]
pub fn hash(seed: u64, index: usize) -> u64 {
    let mix = |x: u64| {
        let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    };
    mix((index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(mix(!seed)))
}

/// Random inputs for one element. Neither is zero, or so small that adding it changes nothing.
#[inline]
pub fn random_pair<T: Element>(seed: u64, index: usize) -> (T, T) {
    let value = |noise: u64| {
        let Some(fraction_bits) = T::DTYPE.fraction_bits() else {
            return T::from_low_bits(noise | u64::from(T::from_low_bits(noise).bits() == 0));
        };
        // Either sign, any fraction, and a magnitude from 1/4 to 4.
        let sign_bit = 8 * size_of::<T>() as u32 - 1;
        let bias = (1 << (sign_bit - fraction_bits - 1)) - 1;
        let exponent = bias - 2 + ((noise >> fraction_bits) & 3);
        let sign_and_fraction = noise & ((1 << sign_bit) | ((1 << fraction_bits) - 1));
        T::from_low_bits(sign_and_fraction | (exponent << fraction_bits))
    };
    (value(hash(seed, index)), value(hash(!seed, index)))
}

/// `i` and `2i + 1`. A float starts again from 0 before it would lose exactness.
#[inline]
pub fn ramp_pair<T: Value>(index: usize) -> (T, T) {
    let i = T::DTYPE.fraction_bits().map_or(index, |bits| index % (1 << (bits - 1))) as i128;
    (T::from_i128(i), T::from_i128(2 * i + 1))
}

/// A value that the verifier tells from `a + b`.
#[inline]
pub fn poison<T: Element>(a: T, b: T) -> T {
    other_than(a.reference_sum(b))
}

/// A value that the verifier tells from `expected`.
#[inline]
pub fn other_than<T: Element>(expected: T) -> T {
    T::from_low_bits(if expected.is_nan() { 0 } else { !expected.bits() })
}

/// Sets each element to a function of its index, on all cores.
pub fn fill<T: Element>(values: &mut [T], value_at: impl Fn(usize) -> T + Sync) {
    for_each_chunk_mut(values, &|start, chunk| {
        for (value, index) in chunk.iter_mut().zip(start..) {
            *value = value_at(index);
        }
    });
}

pub fn generate<T: Element>(len: usize, value_at: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
    let mut values = zeroed_vec(len)?;
    fill(&mut values, value_at);
    Ok(values)
}

/// Two inputs, from a function that gives both.
pub fn generate_pair<T: Element>(
    len: usize,
    pair_at: impl Fn(usize) -> (T, T) + Sync,
) -> Result<[Vec<T>; 2]> {
    Ok([generate(len, |i| pair_at(i).0)?, generate(len, |i| pair_at(i).1)?])
}

pub fn fill_with_poison<T: Element>(a: &[T], b: &[T], out: &mut [T]) {
    fill(out, |i| poison(a[i], b[i]));
}

/// A wrong element, with its values as text: JSON has no NaN, and readers round large integers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrongElement {
    pub index: usize,
    pub a: String,
    pub b: String,
    pub expected: String,
    pub got: String,
}

pub fn wrong_elements<T: Element>(found: &Verification<T>) -> Vec<WrongElement> {
    let text = |value: T| format!("{value:?}");
    let described = found.first.iter().map(|wrong| WrongElement {
        index: wrong.index,
        a: text(wrong.a),
        b: text(wrong.b),
        expected: text(wrong.expected),
        got: text(wrong.got),
    });
    described.collect()
}

impl fmt::Display for WrongElement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, a, b, expected, got } = self;
        write!(f, "[{index}] {a} + {b}: expected {expected}, got {got}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use vecadd_host::element::{Dtype, Number};
    use vecadd_host::with_dtype;

    #[test]
    fn an_add_that_was_skipped_cannot_look_done() {
        for dtype in Dtype::ALL {
            with_dtype!(dtype, T => for index in (0..70_000).chain([usize::MAX / 4]) {
                for (a, b) in [random_pair::<T>(7, index), ramp_pair::<T>(index)] {
                    let sum = a.reference_sum(b);
                    assert!(!sum.is_same(a) && !sum.is_same(poison(a, b)), "{dtype} at {index}");
                }
            });
        }
        assert!(!poison(f32::NAN, 1.0).is_nan());
    }

    #[test]
    fn inputs_depend_on_the_seed_and_the_whole_index() {
        let pair = random_pair::<f64>;
        assert_ne!(pair(1, 5), pair(1, 5 + (1 << 32)));
        assert_ne!(pair(1, 5), pair(2, 5));
        assert_ne!(pair(1, 5).0, pair(1, 5).1);
    }
}
