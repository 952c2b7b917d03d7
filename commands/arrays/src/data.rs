//! Generated inputs, and outputs that cannot pass by being left alone.

use crate::bytes::Bytes;
use crate::value::Value;
use anyhow::Result;
use bytemuck::{cast_slice, cast_slice_mut};
use vecadd_host::base::for_each_chunk_mut;
use vecadd_host::element::{Dtype, Number};
use vecadd_host::verifier::reference_add;
use vecadd_host::{Element, with_dtype};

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

/// Random elements. None is zero, or so small that adding it changes nothing.
pub fn random(dtype: Dtype, len: usize, seed: u64) -> Result<Bytes> {
    generate(
        dtype,
        len,
        &|first, chunk| with_dtype!(dtype, T => set_each(first, chunk, |i| random_value::<T>(hash(seed, i)))),
    )
}

fn random_value<T: Element>(noise: u64) -> T {
    let Some(fraction_bits) = T::DTYPE.fraction_bits() else {
        return T::from_low_bits(noise | u64::from(T::from_low_bits(noise).bits() == 0));
    };
    // Either sign, any fraction, and a magnitude from 1/4 to 4.
    let sign_bit = 8 * size_of::<T>() as u32 - 1;
    let bias = (1 << (sign_bit - fraction_bits - 1)) - 1;
    let exponent = bias - 2 + ((noise >> fraction_bits) & 3);
    let sign_and_fraction = noise & ((1 << sign_bit) | ((1 << fraction_bits) - 1));
    T::from_low_bits(sign_and_fraction | (exponent << fraction_bits))
}

/// `i` for the first input, whose `side` is 0, and `2i + 1` for the second.
pub fn ramp(dtype: Dtype, len: usize, side: usize) -> Result<Bytes> {
    generate(
        dtype,
        len,
        &|first, chunk| with_dtype!(dtype, T => set_each(first, chunk, |i| ramp_value::<T>(i, side))),
    )
}

/// A float starts again from 0 before it would lose exactness.
fn ramp_value<T: Value>(index: usize, side: usize) -> T {
    let i = T::DTYPE.fraction_bits().map_or(index, |bits| index % (1 << (bits - 1)));
    T::from_i128((((i << side) | side) as i64).into())
}

/// The element with these low bits, again and again.
pub fn repeated(dtype: Dtype, len: usize, bits: u64) -> Result<Bytes> {
    let word: [u8; 8] = std::array::from_fn(|place| bits.to_le_bytes()[place % dtype.size()]);
    generate(dtype, len, &|_, chunk| {
        let (words, rest) = chunk.as_chunks_mut();
        words.fill(word);
        rest.copy_from_slice(&word[..rest.len()]);
    })
}

/// Calls `fill` on all cores, with the index of each chunk's first element.
fn generate(dtype: Dtype, len: usize, fill: &(dyn Fn(usize, &mut [u8]) + Sync)) -> Result<Bytes> {
    let mut values = Bytes::zeros(len * dtype.size())?;
    for_each_chunk_mut(&mut values, &|start, chunk| fill(start / dtype.size(), chunk));
    Ok(values)
}

fn set_each<T: Element>(first: usize, chunk: &mut [u8], value_at: impl Fn(usize) -> T) {
    cast_slice_mut(chunk).iter_mut().zip(first..).for_each(|(value, i)| *value = value_at(i));
}

/// Copies on all cores.
pub fn copy(from: &[u8], to: &mut [u8]) {
    for_each_chunk_mut(to, &|start, chunk| chunk.copy_from_slice(&from[start..][..chunk.len()]));
}

pub fn copy_of(values: &[u8]) -> Result<Bytes> {
    let mut same = Bytes::zeros(values.len())?;
    copy(values, &mut same);
    Ok(same)
}

/// `a + b` on one core, by the code that every faster way is held against.
pub fn reference_sums(dtype: Dtype, a: &[u8], b: &[u8], out: &mut [u8]) {
    with_dtype!(dtype, T => reference_add::<T>(cast_slice(a), cast_slice(b), cast_slice_mut(out)))
}

/// Changes each element to one that the verifier tells from it.
pub fn spoil(dtype: Dtype, values: &mut [u8]) {
    with_dtype!(dtype, T => for value in cast_slice_mut::<u8, T>(values) {
        *value = T::from_low_bits(if Number::is_nan(*value) { 0 } else { !value.bits() });
    })
}

/// Fills `out` with values that the verifier tells from `a + b`, on all cores.
pub fn fill_with_poison(dtype: Dtype, a: &[u8], b: &[u8], out: &mut [u8]) {
    for_each_chunk_mut(out, &|start, chunk| {
        reference_sums(dtype, &a[start..], &b[start..], chunk);
        spoil(dtype, chunk);
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fill;
    use crate::verification::count_differing;

    #[test]
    fn an_add_that_was_skipped_cannot_look_done() {
        const LEN: usize = 70_000;
        for (dtype, fill) in
            Dtype::ALL.into_iter().flat_map(|it| [(it, Fill::Random), (it, Fill::Ramp)])
        {
            let [a, b] = fill.inputs(dtype, LEN, 7).unwrap();
            let [mut sum, mut poison] = [&a; 2].map(|a| copy_of(a).unwrap());
            reference_sums(dtype, &a, &b, &mut sum);
            fill_with_poison(dtype, &a, &b, &mut poison);
            let differing = [&a, &poison].map(|other| count_differing(dtype, &sum, other));
            assert_eq!(differing, [LEN; 2], "{fill} {dtype}");
        }
        for (dtype, far) in Dtype::ALL.map(|dtype| (dtype, usize::MAX / 4)) {
            with_dtype!(dtype, T => {
                let random = [7, !7].map(|seed| random_value::<T>(hash(seed, far)));
                for [a, b] in [random, [0, 1].map(|side| ramp_value(far, side))] {
                    let sum = a.reference_sum(b);
                    let mut poison = [sum];
                    spoil(dtype, cast_slice_mut(&mut poison));
                    assert!(!sum.is_same(a) && !sum.is_same(poison[0]), "{dtype}");
                }
            });
        }
        let mut nan = [f32::NAN];
        spoil(Dtype::F32, cast_slice_mut(&mut nan));
        assert!(!nan[0].is_nan());
    }

    #[test]
    fn inputs_depend_on_the_seed_and_the_whole_index() {
        assert_ne!(hash(1, 5), hash(1, 5 + (1 << 32)));
        let [[a, b], [other_a, _]] =
            [1, 2].map(|seed| Fill::Random.inputs(Dtype::F64, 9, seed).unwrap());
        assert_eq!([&b, &other_a].map(|other| count_differing(Dtype::F64, &a, other)), [9; 2]);
    }

    #[test]
    fn a_constant_fills_every_element_of_any_width() {
        assert_eq!(*repeated(Dtype::U16, 5, 0xffff_0201).unwrap(), *[1, 2].repeat(5));
    }
}
