//! An element-wise function as the pipeline, the queues and the CPU path see it.

use crate::base::{DevicePointer, Element, HostPointer, Result, Wide};
use crate::cpu::map_lines;
use crate::launch::{BoundLaunch, LaunchContext, Operands, Shape, ValidLaunch};
use std::array::from_fn;
use std::marker::PhantomData;
use vecadd_device::elementwise::{Function, General, Paired, Tuned};
use vecadd_device::{Input, Output};

/// A function with its element type and its scalars, erased. Its methods must be given operands of
/// that type, with as many inputs as the function has.
pub trait Operation: Sync {
    /// The launch that does it.
    fn bind(
        &self,
        launch: &ValidLaunch,
        operands: Operands<DevicePointer>,
        context: LaunchContext,
    ) -> Result<BoundLaunch>;

    /// Does it on this thread. With `streaming`, the output is written past the cache.
    ///
    /// # Safety
    /// The operands are valid.
    unsafe fn run_on_cpu(&self, operands: Operands<HostPointer>, streaming: bool);
}

/// The function `F` of `N` arrays of `T`.
pub struct Applied<F: Function<Wide<T>, N>, T: Element, const N: usize>(F::Scalars, PhantomData<T>);

impl<F: Function<Wide<T>, N>, T: Element, const N: usize> Applied<F, T, N> {
    pub const fn with(scalars: F::Scalars) -> Self {
        Self(scalars, PhantomData)
    }
}

/// The operands as a kernel takes them. Only a launch, which is `unsafe`, can use the result.
pub fn kernel_arrays<S: Copy, const N: usize>(
    operands: Operands<DevicePointer>,
) -> ([Input<S>; N], Output<S>) {
    // SAFETY: whoever launches a kernel on these guarantees that the operands are valid.
    unsafe {
        let inputs = from_fn(|n| Input::new(operands.inputs()[n].for_kernel(), operands.len));
        (inputs, Output::new(operands.out().for_kernel(), operands.len))
    }
}

impl<F: Function<Wide<T>, N>, T: Element, const N: usize> Operation for Applied<F, T, N> {
    fn bind(
        &self,
        launch: &ValidLaunch,
        operands: Operands<DevicePointer>,
        context: LaunchContext,
    ) -> Result<BoundLaunch> {
        let (inputs, out) = kernel_arrays::<T::VecaddInKernel, N>(operands);
        let fit = launch.fit_elementwise(operands, context);
        let arguments = (inputs, out, fit.plan, self.0);
        Ok(match fit.shape {
            Shape::OnePack => BoundLaunch::new::<Tuned<F, N>, _>(fit.geometry, arguments),
            Shape::TwoPacks => BoundLaunch::new::<Paired<F, N>, _>(fit.geometry, arguments),
            Shape::Any => BoundLaunch::new::<General<F, N>, _>(fit.geometry, arguments)
                .with_threads(operands.len),
        })
    }

    unsafe fn run_on_cpu(&self, operands: Operands<HostPointer>, streaming: bool) {
        // SAFETY: the caller guarantees that the operands are valid, and they are of this type.
        unsafe { map_lines::<F, T, N>(operands, self.0, streaming) }
    }
}
