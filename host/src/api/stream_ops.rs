//! The STREAM benchmark's copy, scale and triad, on host slices and on device arrays.

use super::gpu::Gpu;
use crate::arrays::{DeviceView, DeviceViewMut};
use crate::base::{Float, Result};
use crate::launch::Source::{Array, Output};
use crate::work::{
    Adder,
    StreamFunction::{Copy, Scale, Triad},
    run_on_slices,
};

/// The STREAM benchmark's copy, scale and triad, on slices of `f32` or `f64` in host memory. Every
/// [`Adder`] has them, and they behave as its methods do.
///
/// A triad is rounded after the multiply and again after the add, as `a + factor * b` is in Rust.
///
/// ```
/// use vecadd::StreamOps;
///
/// let backend = vecadd::open_gpu_or_cpu()?;
/// let mut out = [0.0; 2];
/// backend.scale_into(3.0, &[1.0, 2.0], &mut out)?;
/// backend.triad_in_place(&mut out, 0.5, &[10.0, 20.0])?;
/// assert_eq!(out, [8.0, 16.0]);
/// # Ok::<(), vecadd::Error>(())
/// ```
pub trait StreamOps: Adder {
    /// Writes `a` to `out`.
    fn copy_into<T: Float>(&self, a: &[T], out: &mut [T]) -> Result<()> {
        // SAFETY: the copy of `T` takes one array of `T`.
        unsafe { run_on_slices(self, &*Copy::<T>.operation(), [Array(a)], out) }
    }

    /// Writes `factor * a` to `out`.
    fn scale_into<T: Float>(&self, factor: T, a: &[T], out: &mut [T]) -> Result<()> {
        // SAFETY: the scale of `T` takes one array of `T`.
        unsafe { run_on_slices(self, &*Scale(factor).operation(), [Array(a)], out) }
    }

    /// Multiplies `a` by `factor`.
    fn scale_in_place<T: Float>(&self, factor: T, a: &mut [T]) -> Result<()> {
        // SAFETY: the scale of `T` takes one array of `T`.
        unsafe { run_on_slices(self, &*Scale(factor).operation(), [Output], a) }
    }

    /// Writes `a + factor * b` to `out`.
    fn triad_into<T: Float>(&self, a: &[T], factor: T, b: &[T], out: &mut [T]) -> Result<()> {
        // SAFETY: the triad of `T` takes two arrays of `T`.
        unsafe { run_on_slices(self, &*Triad(factor).operation(), [Array(a), Array(b)], out) }
    }

    /// Adds `factor * b` to `a`.
    fn triad_in_place<T: Float>(&self, a: &mut [T], factor: T, b: &[T]) -> Result<()> {
        // SAFETY: the triad of `T` takes two arrays of `T`.
        unsafe { run_on_slices(self, &*Triad(factor).operation(), [Output, Array(b)], a) }
    }
}

impl<A: Adder> StreamOps for A {}

/// The operations of [`StreamOps`] on device arrays. They are queued as the add is.
impl Gpu {
    /// Queues a copy of `a` into `out`.
    pub fn copy_array_into<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        // SAFETY: the copy of `T` takes one array of `T`.
        unsafe { self.queue_elementwise(&*Copy::<T>.operation(), [Array(a.into())], out.into()) }
    }

    /// Queues `factor * a` into `out`.
    pub fn scale_array_into<'a, T: Float>(
        &self,
        factor: T,
        a: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        // SAFETY: the scale of `T` takes one array of `T`.
        unsafe {
            self.queue_elementwise(&*Scale(factor).operation(), [Array(a.into())], out.into())
        }
    }

    /// Queues the multiplying of `a` by `factor`.
    pub fn scale_array_in_place<'a, T: Float>(
        &self,
        factor: T,
        a: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        // SAFETY: the scale of `T` takes one array of `T`.
        unsafe { self.queue_elementwise(&*Scale(factor).operation(), [Output], a.into()) }
    }

    /// Queues `a + factor * b` into `out`.
    pub fn triad_arrays_into<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        factor: T,
        b: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        let inputs = [Array(a.into()), Array(b.into())];
        // SAFETY: the triad of `T` takes two arrays of `T`.
        unsafe { self.queue_elementwise(&*Triad(factor).operation(), inputs, out.into()) }
    }

    /// Queues the add of `factor * b` to `a`.
    pub fn triad_arrays_in_place<'a, T: Float>(
        &self,
        a: impl Into<DeviceViewMut<'a, T>>,
        factor: T,
        b: impl Into<DeviceView<'a, T>>,
    ) -> Result<()> {
        // SAFETY: the triad of `T` takes two arrays of `T`.
        unsafe {
            self.queue_elementwise(&*Triad(factor).operation(), [Output, Array(b.into())], a.into())
        }
    }
}
