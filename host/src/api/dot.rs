//! The dot product, on a GPU and on the CPU, with the same bits on both.

use super::gpu::Gpu;
use super::kernel_ops::KernelOps;
use crate::arrays::{DeviceView, DeviceViewMut};
use crate::base::{Dtype, Float, Number, Result};
use crate::work::Cpu;
use bytemuck::cast_slice;
use vecadd_kernels::dot::dot;

/// Evaluates the expression with `$s` as the float that `$t` is. The kernels know it only by that name.
macro_rules! with_float {
    ($t:ty, $s:ident => $body:expr) => {
        if <$t>::DTYPE == Dtype::F32 {
            type $s = f32;
            $body
        } else {
            type $s = f64;
            $body
        }
    };
}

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
        let bits = match T::DTYPE {
            Dtype::F32 => dot_of_f32(cast_slice(a), cast_slice(b))?.bits(),
            _ => dot_of_f64(cast_slice(a), cast_slice(b))?.bits(),
        };
        Ok(T::from_low_bits(bits))
    }
}

// These two are not generic, so that users' crates need not compile the loops again.
fn dot_of_f32(a: &[f32], b: &[f32]) -> Result<f32> {
    Cpu::new().reduce(dot, (a, b)).map(Option::unwrap_or_default)
}

fn dot_of_f64(a: &[f64], b: &[f64]) -> Result<f64> {
    Cpu::new().reduce(dot, (a, b)).map(Option::unwrap_or_default)
}

impl Gpu {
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
        with_float!(T, S => {
            // SAFETY: `S` is `T`.
            let sum = self.reduce_arrays(dot, unsafe { (a.cast::<S>(), b.cast::<S>()) })?;
            Ok(T::from_low_bits(sum.unwrap_or_default().bits()))
        })
    }

    /// Queues the dot product into `out`, which has one element.
    ///
    /// The queue keeps memory for the partial sums: about a thousandth of the longest input that
    /// it has had, and at least 8 KiB.
    pub fn dot_arrays_into<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        let (a, b, mut out) = (a.into(), b.into(), out.into());
        with_float!(T, S => {
            // SAFETY: `S` is `T`.
            let (inputs, out) = unsafe { ((a.cast::<S>(), b.cast::<S>()), out.view_mut(..)?.cast::<S>()) };
            self.reduce_arrays_into(dot, inputs, out)?
        });
        if a.is_empty() { self.queue_zeroing(out) } else { Ok(()) }
    }
}
