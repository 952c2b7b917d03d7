//! Each operation as the plain loop does it, and as the library does.

use super::op::Op;
use crate::shared::Value;
use crate::shared::measure::{add_loop, cpu_loop};
use std::ops::Range;
use std::sync::OnceLock;
use vecadd_host::base::{for_each_chunk, for_each_chunk_mut};
use vecadd_host::verifier::{reference_add, reference_dot};
use vecadd_host::{
    Adder, Backend, Cpu, DeviceView, DeviceViewMut, Element, Float, Gpu, Result, StreamOps,
};

/// The factor of scale and triad, as in BabelStream.
const FACTOR: f64 = 0.4;

type Plain<T> = fn(&[T], &[T], &mut [T]);
type OnSlices<T> = fn(&Backend, &[T], &[T], &mut [T]) -> Result<()>;
type OnArrays<T> = fn(&Gpu, DeviceView<T>, DeviceView<T>, DeviceViewMut<T>) -> Result<()>;

/// Each function takes two inputs, whether or not it uses the second. A dot product's output is one
/// element.
#[derive(Clone, Copy)]
pub struct Workload<T> {
    pub op: Op,
    /// What the others are verified against.
    reference: Plain<T>,
    pub cpu_loop: Plain<T>,
    pub on_slices: OnSlices<T>,
    pub on_arrays: OnArrays<T>,
}

impl<T: Element> Workload<T> {
    pub fn add() -> Self {
        Self {
            op: Op::Add,
            reference: reference_add,
            cpu_loop: add_loop,
            on_slices: |backend, a, b, out| backend.add_into(a, b, out),
            on_arrays: |gpu, a, b, out| gpu.add_arrays_into(a, b, out),
        }
    }
}

impl<T: Float + Value> Workload<T> {
    pub fn of(op: Op) -> Self {
        fn each<T: Copy>(a: &[T], b: &[T], out: &mut [T], function: impl Fn(T, T) -> T) {
            out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = function(a, b));
        }
        match op {
            Op::Add => Self::add(),
            Op::Copy => Self {
                op,
                reference: |a, b, out| each(a, b, out, |a, _| a),
                cpu_loop: |a, _, out| out.copy_from_slice(a),
                on_slices: |backend, a, _, out| backend.copy_into(a, out),
                on_arrays: |gpu, a, _, out| gpu.copy_array_into(a, out),
            },
            Op::Scale => Self {
                op,
                reference: |a, b, out| each(a, b, out, |a, _| T::from_f64(FACTOR) * a),
                cpu_loop: |a, b, out| cpu_loop(a, b, out, |a, _| T::from_f64(FACTOR) * a),
                on_slices: |backend, a, _, out| backend.scale_into(T::from_f64(FACTOR), a, out),
                on_arrays: |gpu, a, _, out| gpu.scale_array_into(T::from_f64(FACTOR), a, out),
            },
            Op::Triad => Self {
                op,
                reference: |a, b, out| each(a, b, out, |a, b| a + T::from_f64(FACTOR) * b),
                cpu_loop: |a, b, out| cpu_loop(a, b, out, |a, b| a + T::from_f64(FACTOR) * b),
                on_slices: |backend, a, b, out| backend.triad_into(a, T::from_f64(FACTOR), b, out),
                on_arrays: |gpu, a, b, out| gpu.triad_arrays_into(a, T::from_f64(FACTOR), b, out),
            },
            Op::Dot => Self {
                op,
                reference: |a, b, out| out[0] = reference_dot_on_all_cores(a, b),
                cpu_loop: |a, b, out| out[0] = reference_dot(a, b),
                // No contender gives it a GPU.
                on_slices: |_, a, b, out| Cpu::new().dot(a, b).map(|sum| out[0] = sum),
                on_arrays: |gpu, a, b, out| gpu.dot_arrays_into(a, b, out),
            },
        }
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

impl<T: Element> Workload<T> {
    /// The part of the output that the work on these elements writes.
    pub fn written(&self, at: &Range<usize>) -> Range<usize> {
        at.start..if self.op == Op::Dot { at.start + 1 } else { at.end }
    }

    /// Calls `visit` with each element of `out` and the reference's result for it, on all cores.
    pub fn beside_reference(
        &self,
        a: &[T],
        b: &[T],
        out: &mut [T],
        visit: impl Fn(&mut T, T) + Sync,
    ) {
        for_each_chunk_mut(out, &|start, out| {
            let mut expected = vec![T::default(); out.len()];
            let inputs = if self.op == Op::Dot { 0..a.len() } else { start..start + out.len() };
            (self.reference)(&a[inputs.clone()], &b[inputs], &mut expected);
            out.iter_mut().zip(expected).for_each(|(out, expected)| visit(out, expected));
        });
    }
}
