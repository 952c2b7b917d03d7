//! Each operation as the plain loop does it, and as the library does.

use super::cpu_loop::{add_loop, cpu_loop};
use super::op::Op;
use crate::bytes::Bytes;
use crate::value::Value;
use crate::{add, data};
use bytemuck::{cast_slice, cast_slice_mut};
use std::ops::Range;
use std::sync::OnceLock;
use vecadd_host::base::{for_each_chunk, for_each_chunk_mut};
use vecadd_host::element::Dtype;
use vecadd_host::probe::{cast_view, cast_view_mut};
use vecadd_host::verifier::reference_dot;
use vecadd_host::{
    Backend, Cpu, DeviceView, DeviceViewMut, Float, Gpu, Result, StreamOps, with_dtype,
};

/// The factor of scale and triad, as in BabelStream.
const FACTOR: f64 = 0.4;

/// An operation on a type that it [takes](Op::takes). Each method has two inputs, whether or not it uses the second.
#[derive(Clone, Copy)]
pub struct Workload {
    pub op: Op,
    pub dtype: Dtype,
}

pub type OnViews = fn(&Gpu, DeviceView<u8>, DeviceView<u8>, DeviceViewMut<u8>) -> Result<()>;

/// Evaluates `add` for an add. Otherwise it evaluates `other`, with `T` as the float type.
macro_rules! add_or {
    ($work:expr, $add:expr, $t:ident => $other:expr) => {
        match ($work.op, $work.dtype) {
            (Op::Add, _) => $add,
            (_, Dtype::F32) => {
                type $t = f32;
                $other
            }
            _ => {
                type $t = f64;
                $other
            }
        }
    };
}

impl Workload {
    /// The bytes of the output that the work on these bytes writes. A dot product's output is one element.
    pub fn written(self, at: &Range<usize>) -> Range<usize> {
        at.start..if self.op == Op::Dot { at.start + self.dtype.size() } else { at.end }
    }

    pub fn cpu_loop(self, a: &[u8], b: &[u8], out: &mut [u8]) {
        add_or!(self, add_loop(self.dtype, a, b, out), T => {
            let (a, b, out) = (cast_slice::<u8, T>(a), cast_slice(b), cast_slice_mut(out));
            match self.op {
                Op::Copy => out.copy_from_slice(a),
                Op::Scale => cpu_loop(a, b, out, |a, _| FACTOR as T * a),
                Op::Triad => cpu_loop(a, b, out, |a, b| a + FACTOR as T * b),
                _ => out[0] = reference_dot(a, b),
            }
        })
    }

    pub fn on_slices(self, backend: &Backend, a: &[u8], b: &[u8], out: &mut [u8]) -> Result<()> {
        add_or!(self, add::on_slices(backend, self.dtype, Some(a), b, out), T => {
            let (a, b, out) = (cast_slice::<u8, T>(a), cast_slice(b), cast_slice_mut(out));
            match self.op {
                Op::Copy => backend.copy_into(a, out),
                Op::Scale => backend.scale_into(FACTOR as T, a, out),
                Op::Triad => backend.triad_into(a, FACTOR as T, b, out),
                // No contender gives it a GPU.
                _ => Cpu::new().dot(a, b).map(|sum| out[0] = sum),
            }
        })
    }

    /// It is chosen once, since a choice at each launch shows in the time of a short one.
    pub fn on_views(self) -> OnViews {
        add_or!(
            self,
            with_dtype!(self.dtype, T => |gpu, a, b, out| {
                gpu.add_arrays_into::<T>(cast_view(a), cast_view(b), cast_view_mut(out))
            }),
            T => match self.op {
                Op::Copy => |gpu, a, _, out| gpu.copy_array_into::<T>(cast_view(a), cast_view_mut(out)),
                Op::Scale => |gpu, a, _, out| {
                    gpu.scale_array_into(FACTOR as T, cast_view(a), cast_view_mut(out))
                },
                Op::Triad => |gpu, a, b, out| {
                    gpu.triad_arrays_into(cast_view(a), FACTOR as T, cast_view(b), cast_view_mut(out))
                },
                _ => |gpu, a, b, out| {
                    gpu.dot_arrays_into::<T>(cast_view(a), cast_view(b), cast_view_mut(out))
                },
            }
        )
    }

    /// Calls `visit` on all cores, with each chunk of `out` and the reference's results for it.
    pub fn beside_reference(
        self,
        [a, b]: [&[u8]; 2],
        out: &mut [u8],
        visit: &(dyn Fn(&mut [u8], &[u8]) + Sync),
    ) {
        for_each_chunk_mut(out, &|start, out| {
            let mut expected = Bytes::default();
            expected.resize(out.len());
            self.reference(&a[start..], &b[start..], &mut expected);
            visit(out, &expected);
        });
    }

    fn reference(self, a: &[u8], b: &[u8], out: &mut [u8]) {
        add_or!(self, data::reference_sums(self.dtype, a, b, out), T => {
            let (a, b, out) = (cast_slice::<u8, T>(a), cast_slice::<u8, T>(b), cast_slice_mut::<u8, T>(out));
            let each = out.iter_mut().zip(a).zip(b);
            match self.op {
                Op::Copy => each.for_each(|((out, a), _)| *out = *a),
                Op::Scale => each.for_each(|((out, a), _)| *out = FACTOR as T * a),
                Op::Triad => each.for_each(|((out, a), b)| *out = a + FACTOR as T * b),
                _ => out[0] = reference_dot_on_all_cores(a, b),
            }
        })
    }
}

/// Parts of a power of two are whole branches of the reference's tree of sums, so the bits are the same.
fn reference_dot_on_all_cores<T: Float + Value>(a: &[T], b: &[T]) -> T {
    const PART: usize = 1 << 14;
    let parts = vec![OnceLock::new(); a.len().div_ceil(PART)];
    for_each_chunk(a.len(), PART, &|at| {
        parts[at.start / PART].get_or_init(|| reference_dot(&a[at.clone()], &b[at]));
    });
    let sums: Vec<T> = parts.into_iter().filter_map(OnceLock::into_inner).collect();
    reference_dot(&sums, &vec![T::from_f64(1.0); sums.len()])
}
