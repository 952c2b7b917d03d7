//! The dot product, on a GPU and on the CPU, with the same bits on both.

use super::operands::Untyped;
use super::reduce;
use crate::backend::{Backend, Handle, Target};
use crate::cpu::Cpu;
use crate::element::{Dtype, Float, Number};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::memory::{DeviceView, DeviceViewMut};
use duplicate::duplicate_item;
use vecadd_device::Real;
use vecadd_kernels::dot::dot;

impl Cpu {
    /// The dot product: the sum of `a[i] * b[i]`, or 0 if the slices are empty.
    ///
    /// Each product is rounded. Neighbouring products are then added in pairs, then neighbouring
    /// sums in pairs, and so on, with an odd last one carried on unchanged. That order depends only
    /// on the length. So the bits are the same with any number of threads, at any alignment, and in
    /// [`Gpu::dot_arrays`] on any GPU, except that any NaN may stand for any other.
    ///
    /// ```
    /// assert_eq!(vecadd::Cpu::new().dot(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0])?, 32.0);
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    pub fn dot<T: Float>(&self, a: &[T], b: &[T]) -> Result<T> {
        // SAFETY: these are borrowed slices of `T`.
        unsafe { run(Target::Cpu, T::DTYPE, [a, b].map(Untyped::of), None).map(T::from_low_bits) }
    }
}

#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend])]
impl Each {
    /// The dot product of two device arrays, with the bits of [`Cpu::dot`]. It waits for the result.
    ///
    /// ```no_run
    /// let gpu = vecadd::open_gpu(0)?;
    /// let values = gpu.upload(&[3.0f32, 4.0])?;
    /// assert_eq!(gpu.dot_arrays(&values, &values)?, 25.0);
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    pub fn dot_arrays<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
    ) -> Result<T> {
        let (a, b) = (a.into(), b.into());
        // SAFETY: these are views of `T`, and the target has both.
        unsafe {
            run(
                self.target_for(&[a.lent(), b.lent()])?,
                T::DTYPE,
                [a, b].map(Untyped::of_view),
                None,
            )
            .map(T::from_low_bits)
        }
    }

    /// Queues the dot product into `out`, which has one element.
    ///
    /// The queue keeps memory for the partial sums: a few thousandths of the longest input that
    /// it has had, and at least 8 KiB.
    pub fn dot_arrays_into<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        let (a, b, out) = (a.into(), b.into(), out.into());
        let (inputs, into) = ([a, b].map(Untyped::of_view), Some(Untyped::of_view(out.as_view())));
        // SAFETY: these are views of `T`, and the target has them all.
        unsafe {
            run(self.target_for(&[a.lent(), b.lent(), out.lent()])?, T::DTYPE, inputs, into)?
        };
        if a.is_empty() { self.fill_array(out, T::default()) } else { Ok(()) }
    }
}

/// Returns the sum's bits, unless it goes into `out`.
///
/// # Safety
/// The arrays hold this type, and are as the reduction needs them.
#[inline(never)]
unsafe fn run(
    target: Target,
    dtype: Dtype,
    inputs: [Untyped; 2],
    out: Option<Untyped>,
) -> Result<u64> {
    unsafe fn run_as<T: Float + Real>(
        target: Target,
        [a, b]: [Untyped; 2],
        out: Option<Untyped>,
    ) -> Result<u64> {
        // SAFETY: the caller guarantees the arrays.
        unsafe {
            match out {
                Some(out) => {
                    reduce::run_into::<dot, T>(target, (a.input(), b.input()), (out.output(),))
                        .map(|()| 0)
                }
                None => Ok(reduce::run::<dot, T>(target, (a.input(), b.input()))?
                    .map_or(0, |(sum,)| sum.bits())),
            }
        }
    }
    // SAFETY: the caller guarantees the arrays and their type.
    unsafe {
        (if dtype == Dtype::F32 { run_as::<f32> } else { run_as::<f64> })(target, inputs, out)
    }
}
