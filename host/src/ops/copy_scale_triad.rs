//! The STREAM benchmark's copy, scale and triad, on host slices and on device arrays.

use self::Function::{Copy, Scale, Triad};
use super::add::Adder;
use super::operands::Untyped;
use super::transform;
use crate::backend::{Backend, Handle, Target};
use crate::cpu::Cpu;
use crate::element::{Dtype, Float, Number};
use crate::error::{Result, same_length};
use crate::gpu::Gpu;
use crate::memory::{DeviceArray, DeviceView, DeviceViewMut};
use duplicate::duplicate_item;
use vecadd_device::Real;
use vecadd_kernels::copy_scale_triad::{copy, scale, triad};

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
        on_slices(self, Copy, Some(a), out)
    }

    /// Writes `factor * a` to `out`.
    fn scale_into<T: Float>(&self, factor: T, a: &[T], out: &mut [T]) -> Result<()> {
        on_slices(self, Scale(factor.bits()), Some(a), out)
    }

    /// Multiplies `a` by `factor`.
    fn scale_in_place<T: Float>(&self, factor: T, a: &mut [T]) -> Result<()> {
        on_slices(self, Scale(factor.bits()), None, a)
    }

    /// Writes `a + factor * b` to `out`.
    fn triad_into<T: Float>(&self, a: &[T], factor: T, b: &[T], out: &mut [T]) -> Result<()> {
        on_slices(self, Triad(factor.bits(), b), Some(a), out)
    }

    /// Adds `factor * b` to `a`.
    fn triad_in_place<T: Float>(&self, a: &mut [T], factor: T, b: &[T]) -> Result<()> {
        on_slices(self, Triad(factor.bits(), b), None, a)
    }
}

impl<A: Adder> StreamOps for A {}

/// The operations of [`StreamOps`] on device arrays. They are queued as the add is.
#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend])]
impl Each {
    /// Queues a copy of `a` into `out`.
    pub fn copy_array_into<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        on_views(self, Copy, Some(a.into()), out.into())
    }

    /// Queues `factor * a` into a new device array.
    pub fn scale_array<'a, T: Float>(
        &self,
        factor: T,
        a: impl Into<DeviceView<'a, T>>,
    ) -> Result<DeviceArray<T>> {
        let a = a.into();
        let mut out = self.new_output(a.len())?;
        self.scale_array_into(factor, a, &mut out).map(|()| out)
    }

    /// Queues `factor * a` into `out`.
    pub fn scale_array_into<'a, T: Float>(
        &self,
        factor: T,
        a: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        on_views(self, Scale(factor.bits()), Some(a.into()), out.into())
    }

    /// Queues the multiplying of `a` by `factor`.
    pub fn scale_array_in_place<'a, T: Float>(
        &self,
        factor: T,
        a: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        on_views(self, Scale(factor.bits()), None, a.into())
    }

    /// Queues `a + factor * b` into a new device array.
    pub fn triad_arrays<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        factor: T,
        b: impl Into<DeviceView<'a, T>>,
    ) -> Result<DeviceArray<T>> {
        let (a, b) = (a.into(), b.into());
        let mut out = self.new_output(same_length([("a", a.len()), ("b", b.len())])?)?;
        self.triad_arrays_into(a, factor, b, &mut out).map(|()| out)
    }

    /// Queues `a + factor * b` into `out`.
    pub fn triad_arrays_into<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        factor: T,
        b: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        on_views(self, Triad(factor.bits(), b.into()), Some(a.into()), out.into())
    }

    /// Queues the add of `factor * b` to `a`.
    pub fn triad_arrays_in_place<'a, T: Float>(
        &self,
        a: impl Into<DeviceViewMut<'a, T>>,
        factor: T,
        b: impl Into<DeviceView<'a, T>>,
    ) -> Result<()> {
        on_views(self, Triad(factor.bits(), b.into()), None, a.into())
    }
}

/// With the bits of its factor, and the triad's `b`.
enum Function<B> {
    Copy,
    Scale(u64),
    Triad(u64, B),
}

impl<B> Function<B> {
    fn with_b<C>(self, change: impl FnOnce(B) -> C) -> Function<C> {
        match self {
            Copy => Copy,
            Scale(factor) => Scale(factor),
            Triad(factor, b) => Triad(factor, change(b)),
        }
    }
}

/// With no `a`, that is the output.
fn on_slices<T: Float>(
    handle: &(impl Handle + ?Sized),
    function: Function<&[T]>,
    a: Option<&[T]>,
    out: &mut [T],
) -> Result<()> {
    let out = Untyped::of_mut(out);
    // SAFETY: these are borrowed slices of `T`.
    unsafe {
        run(
            handle.target(),
            T::DTYPE,
            function.with_b(Untyped::of),
            a.map_or(out, Untyped::of),
            out,
        )
    }
}

fn on_views<T: Float>(
    handle: &impl Handle,
    function: Function<DeviceView<T>>,
    a: Option<DeviceView<T>>,
    out: DeviceViewMut<T>,
) -> Result<()> {
    let mut lent = arrayvec::ArrayVec::<_, 3>::from_iter([out.lent()]);
    let mut lend = |view| {
        lent.push(DeviceView::lent(&view));
        Untyped::of_view(view)
    };
    let (function, a, to) =
        (function.with_b(&mut lend), a.map(lend), Untyped::of_view(out.as_view()));
    // SAFETY: these are views of `T`, and the target has them all.
    unsafe { run(handle.target_for(&lent)?, T::DTYPE, function, a.unwrap_or(to), to) }
}

/// # Safety
/// The arrays hold this type, and are as a transform needs them.
#[inline(never)]
unsafe fn run(
    target: Target,
    dtype: Dtype,
    function: Function<Untyped>,
    a: Untyped,
    out: Untyped,
) -> Result<()> {
    unsafe fn run_as<T: Float + Real>(
        target: Target,
        function: Function<Untyped>,
        a: Untyped,
        out: Untyped,
    ) -> Result<()> {
        // SAFETY: the caller guarantees the arrays.
        unsafe {
            let (a, out) = (a.input(), (out.output(),));
            match function {
                Copy => transform::run::<copy, T>(target, (a,), out),
                Scale(factor) => {
                    transform::run::<scale, T>(target, (a, T::from_low_bits(factor)), out)
                }
                Triad(factor, b) => transform::run::<triad, T>(
                    target,
                    (a, b.input(), T::from_low_bits(factor)),
                    out,
                ),
            }
        }
    }
    // SAFETY: the caller guarantees the arrays and their type.
    unsafe {
        (if dtype == Dtype::F32 { run_as::<f32> } else { run_as::<f64> })(target, function, a, out)
    }
}
