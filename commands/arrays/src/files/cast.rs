//! Casts between the element types, by way of 64 bits. That takes 32 loops, where every pair would take over 100.

use crate::value::Value;
use bytemuck::cast_slice_mut;
use vecadd_host::element::{Dtype, Number};
use vecadd_host::with_dtype;

/// Elements at a time. They stay in the nearest cache.
const BATCH: usize = 512;

/// Fills the start of `out`. A float is never cast to an integer.
pub fn cast(from: Dtype, stored: &[u8], to: Dtype, out: &mut [u8]) {
    let mut wide = [0; BATCH];
    for (stored, out) in stored.chunks(BATCH * from.size()).zip(out.chunks_mut(BATCH * to.size())) {
        let wide = &mut wide[..stored.len() / from.size()];
        with_dtype!(from, S => widen::<S>(stored, wide));
        with_dtype!(to, T => narrow::<T>(from, wide, cast_slice_mut(out)));
    }
}

/// To the bits of an `f64`, or of an integer with its sign extended.
fn widen<S: Value>(stored: &[u8], wide: &mut [u64]) {
    for (wide, bytes) in wide.iter_mut().zip(stored.chunks_exact(size_of::<S>())) {
        let value: S = bytemuck::pod_read_unaligned(bytes);
        *wide = match S::DTYPE.fraction_bits() {
            Some(_) => value.to_f64().to_bits(),
            None => value.to_i128() as u64,
        };
    }
}

fn narrow<T: Value>(from: Dtype, wide: &[u64], out: &mut [T]) {
    let each = out.iter_mut().zip(wide);
    if const { T::DTYPE.fraction_bits().is_none() } {
        each.for_each(|(out, &bits)| *out = T::from_low_bits(bits));
    } else if from.fraction_bits().is_some() {
        each.for_each(|(out, &bits)| *out = T::from_f64(f64::from_bits(bits)));
    } else if from == Dtype::U64 {
        each.for_each(|(out, &bits)| *out = T::from_i128(bits.into()));
    } else {
        each.for_each(|(out, &bits)| *out = T::from_i128((bits as i64).into()));
    }
}
