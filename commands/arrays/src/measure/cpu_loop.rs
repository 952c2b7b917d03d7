//! The loop that the GPU is timed against. Results are verified by the reference, and never by this.

use bytemuck::{cast_slice, cast_slice_mut};
use half::{f16, slice::HalfFloatSliceExt};
use vecadd_host::element::{Dtype, Number};
use vecadd_host::probe::built_for_this_processor;
use vecadd_host::with_dtype;

/// On one core, as anyone would write it and then build it with `-C target-cpu=native`.
pub fn cpu_loop<T: Copy>(a: &[T], b: &[T], out: &mut [T], function: impl Fn(T, T) -> T) {
    built_for_this_processor(
        #[inline(always)]
        || {
            for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
                *out = function(*a, *b);
            }
        },
    );
    std::hint::black_box(out);
}

pub fn add_loop(dtype: Dtype, a: &[u8], b: &[u8], out: &mut [u8]) {
    with_dtype!(dtype, T => if const { matches!(T::DTYPE, Dtype::F16) } {
        add_f16(cast_slice(a), cast_slice(b), cast_slice_mut(out))
    } else {
        cpu_loop(cast_slice(a), cast_slice(b), cast_slice_mut(out), T::reference_sum)
    })
}

/// The crate `half` uses the processor's vector conversions only on slices. Its `+` is so slow that it
/// would flatter the GPU.
fn add_f16(a: &[f16], b: &[f16], out: &mut [f16]) {
    const BLOCK: usize = 256;
    let mut wide = [[0.0; BLOCK]; 3];
    for ((a, b), out) in a.chunks(BLOCK).zip(b.chunks(BLOCK)).zip(out.chunks_mut(BLOCK)) {
        let [x, y, sums] = wide.each_mut().map(|block| &mut block[..out.len()]);
        a.convert_to_f32_slice(x);
        b.convert_to_f32_slice(y);
        cpu_loop(x, y, sums, |x, y| x + y);
        out.convert_from_f32_slice(sums);
    }
}
