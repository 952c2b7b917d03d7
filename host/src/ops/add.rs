//! The add: a transform like any other, which also has two plainer kernels.

use super::operands::{Untyped, length_of};
use super::transform::Transformed;
use crate::backend::{Backend, Handle, Target};
use crate::base::{DevicePointer, HostPointer, zeroed_vec};
use crate::cpu::{Cpu, Simulator};
use crate::element::{Dtype, Element, Number, bf16, f16};
use crate::error::{Result, same_length};
use crate::gpu::Gpu;
use crate::launch::{BoundLaunch, Kernel, LaunchContext, Operands, Operation, ValidLaunch};
use crate::memory::{DeviceArray, DeviceView, DeviceViewMut, cast_view};
use crate::with_dtype;
use duplicate::duplicate_item;
use vecadd_device::{Geometry, Scalar};
use vecadd_kernels::{add::add, matrix::matrix, simple::simple};

/// Adds slices in host memory. [`Gpu`], [`Cpu`] and [`Backend`] implement it, and give the same bits, except in a NaN.
/// The trait is sealed.
///
/// Each method returns when the result is complete. If the lengths differ it fails before
/// anything is written; if a GPU fails midway, the output holds some sums and some old values.
///
/// ```
/// use vecadd::Adder;
///
/// let adder = vecadd::open_gpu_or_cpu()?;
/// let mut sum = adder.add(&[1, 2, 3], &[10, 20, 30])?;
/// adder.add_in_place(&mut sum, &[100, 200, 300])?;
/// assert_eq!(sum, [111, 222, 333]);
/// # Ok::<(), vecadd::Error>(())
/// ```
#[expect(private_bounds, reason = "it seals the trait, and hides its methods from users")]
pub trait Adder: Handle {
    /// Returns `a + b` in a new vector.
    fn add<T: Element>(&self, a: &[T], b: &[T]) -> Result<Vec<T>> {
        let mut sum = zeroed_vec(same_length([("a", a.len()), ("b", b.len())])?)?;
        self.add_into(a, b, &mut sum).map(|()| sum)
    }

    /// Writes `a + b` to `out`.
    fn add_into<T: Element>(&self, a: &[T], b: &[T], out: &mut [T]) -> Result<()> {
        // SAFETY: these are borrowed slices of `T`.
        unsafe {
            run(self.target(), T::DTYPE, [Untyped::of(a), Untyped::of(b), Untyped::of_mut(out)])
        }
    }

    /// Adds `b` to `a`.
    fn add_in_place<T: Element>(&self, a: &mut [T], b: &[T]) -> Result<()> {
        let a = Untyped::of_mut(a);
        // SAFETY: these are borrowed slices of `T`.
        unsafe { run(self.target(), T::DTYPE, [a, Untyped::of(b), a]) }
    }
}

#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend]; [Simulator])]
impl Adder for Each {}

#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend])]
impl Each {
    /// Queues `a + b` into a new device array. Each input is a `&DeviceArray` or a view.
    pub fn add_arrays<'a, T: Element>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
    ) -> Result<DeviceArray<T>> {
        let (a, b) = (a.into(), b.into());
        let mut sum = self.new_output(same_length([("a", a.len()), ("b", b.len())])?)?;
        self.add_arrays_into(a, b, &mut sum).map(|()| sum)
    }

    /// Queues `a + b` into `out`, which is a `&mut DeviceArray` or a mutable view.
    ///
    /// The output cannot also be an input; that is [`add_arrays_in_place`](Self::add_arrays_in_place).
    pub fn add_arrays_into<'a, T: Element>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        let (a, b, out) = (a.into(), b.into(), out.into());
        let (arrays, lent) =
            ([a, b, out.as_view()].map(Untyped::of_view), [out.lent(), a.lent(), b.lent()]);
        // SAFETY: these are views of `T`, and the target has them all.
        unsafe { run(self.target_for(&lent)?, T::DTYPE, arrays) }
    }

    /// Queues the add of `b` to `a`.
    pub fn add_arrays_in_place<'a, T: Element>(
        &self,
        a: impl Into<DeviceViewMut<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
    ) -> Result<()> {
        let (a, b) = (a.into(), b.into());
        let arrays = [a.as_view(), b, a.as_view()].map(Untyped::of_view);
        // SAFETY: these are views of `T`, and the target has them all.
        unsafe { run(self.target_for(&[a.lent(), b.lent()])?, T::DTYPE, arrays) }
    }
}

/// # Safety
/// These are `a`, `b` and the output, which is exclusive or is `a`. They hold this type, where the target has its arrays.
#[inline(never)]
unsafe fn run(target: Target, dtype: Dtype, arrays: [Untyped; 3]) -> Result<()> {
    // SAFETY: the caller guarantees the arrays, whose lengths have been checked.
    unsafe { with_add(dtype, arrays, |operation, operands| target.run(operation, operands)) }
}

/// The grid and block that this handle gives the add of `a` and `b` into `out`, which hold this type.
pub fn geometry_of_add(gpu: &Gpu, dtype: Dtype, arrays: [DeviceView<u8>; 3]) -> Result<Geometry> {
    let arrays = arrays.map(|view| with_dtype!(dtype, T => Untyped::of_view(cast_view::<T>(view))));
    let bind = |operation: &dyn Operation, operands| {
        operation.bind(gpu.valid_launch(), &operands, gpu.launch_context())
    };
    // SAFETY: the views have been cast to this type, and nothing is launched.
    unsafe { with_add(dtype, arrays, bind).map(|bound| bound.geometry) }
}

/// # Safety
/// The arrays hold this type, and are valid for what `work` does.
#[inline(always)]
unsafe fn with_add<R>(
    dtype: Dtype,
    [a, b, out]: [Untyped; 3],
    work: impl FnOnce(&dyn Operation, Operands<DevicePointer>) -> Result<R>,
) -> Result<R> {
    let len;
    // Integers wrap, so a signed one is added as the unsigned one with its bits.
    macro_rules! add_as {
        ($($($dtype:ident)|+ => $t:ty),*) => {
            match dtype {$(
                // SAFETY: the caller guarantees the arrays.
                $(Dtype::$dtype)|+ => unsafe {
                    let (arguments, returned) = ((a.input(), b.input()), (out.output(),));
                    len = length_of::<add, $t>(arguments, returned)?;
                    let operation = Add::<$t>(Transformed::new(arguments, returned));
                    work(&operation, operation.0.operands(len))
                }
            )*}
        };
    }
    add_as!(F16 => f16, Bf16 => bf16, F32 => f32, F64 => f64, I8 | U8 => u8, I16 | U16 => u16, I32 | U32 => u32, I64 | U64 => u64)
}

struct Add<T: Scalar>(Transformed<add, T>);

impl<T: Scalar> Operation for Add<T> {
    fn bind(
        &self,
        launch: &ValidLaunch,
        operands: &Operands<DevicePointer>,
        context: LaunchContext,
    ) -> Result<BoundLaunch> {
        let (((a, b), (out,)), len) = (self.0.moved_to(operands), operands.len);
        match launch.kernel() {
            Kernel::Tuned => self.0.bind(launch, operands, context),
            Kernel::Simple => {
                Ok(BoundLaunch::new::<simple, T>(launch.fit_threads(len), (a, b, out))
                    .with_threads(len))
            }
            Kernel::Matrix { columns } => {
                let (rows, geometry) = launch.fit_matrix(len, columns)?;
                Ok(BoundLaunch::new::<matrix, T>(geometry, (a, b, out, rows, columns))
                    .with_area(rows, columns))
            }
        }
    }

    unsafe fn run_on_cpu(&self, operands: Operands<HostPointer>, streaming: bool) {
        // SAFETY: the caller guarantees the operands.
        unsafe { self.0.run_on_cpu(operands, streaming) }
    }
}
