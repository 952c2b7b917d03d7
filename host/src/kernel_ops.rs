//! Any declared element-wise function: on host slices, on device arrays, and verified.

use crate::adder::Adder;
use crate::element::{Element, Number, Wide};
use crate::engine::run_on_slices;
use crate::error::{Result, same_length_as_output};
use crate::gpu::Gpu;
use crate::operands::Source;
use crate::operation::Applied;
use crate::verify::{Differences, compare};
use crate::view::{DeviceView, DeviceViewMut};
use vecadd_device::Scalar;
use vecadd_device::elementwise::Function;

/// Applies `function` to host slices, through a GPU's pipeline or on the CPU.
pub fn map_slices<F: Function<Wide<T>, N>, T: Element, const N: usize>(
    engine: &(impl Adder + ?Sized),
    _function: F,
    scalars: F::Scalars,
    inputs: [Source<&[T]>; N],
    out: &mut [T],
) -> Result<()> {
    // SAFETY: the operation takes `N` arrays of `T`.
    unsafe { run_on_slices(engine, &Applied::<F, T, N>::with(scalars), inputs, out) }
}

/// Queues `function` on device arrays. The GPU's PTX must have its entries.
pub fn map_arrays<F: Function<Wide<T>, N>, T: Element, const N: usize>(
    gpu: &Gpu,
    _function: F,
    scalars: F::Scalars,
    inputs: [Source<DeviceView<T>>; N],
    out: DeviceViewMut<T>,
) -> Result<()> {
    // SAFETY: the operation takes `N` arrays of `T`.
    unsafe { gpu.queue_elementwise(&Applied::<F, T, N>::with(scalars), inputs, out) }
}

/// Compares `result` with `function` of the inputs, worked out one element at a time on the CPU.
pub fn verify_map<F: Function<Wide<T>, N>, T: Element, const N: usize>(
    _function: F,
    scalars: F::Scalars,
    inputs: [&[T]; N],
    result: &[T],
) -> Result<Differences<T>> {
    same_length_as_output(inputs.map(|input| Some(input.len())), result.len())?;
    Ok(compare(result, |i| {
        let wide = inputs.map(|input| T::VecaddInKernel::from_word(input[i].bits()).widen());
        T::from_low_bits(T::VecaddInKernel::narrow(F::apply(wide, scalars)).to_word())
    }))
}
