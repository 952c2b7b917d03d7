//! Runs a function with `#[reduce]`.

use super::operands::{blame_length, length_of, require_listed};
use crate::backend::{Backend, Handle, Target};
use crate::base::{DevicePointer, Pointer};
use crate::cpu::Cpu;
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::Gpu;
use crate::memory::{DeviceViewMut, InArrays, IntoArgument, IntoArguments};
use duplicate::duplicate_item;
use vecadd_device::tile::{Reducing, Reduction};
use vecadd_device::{Output, Plain};

#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend])]
impl Each {
    /// [`reduce`](crate::KernelOps::reduce) on device arrays or views. It waits for the result.
    pub fn reduce_arrays<'a, F: Reduction<T, Value: Plain>, T>(
        &'a self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, InArrays<'a>>,
    ) -> Result<Option<F::Value>> {
        let mut call = InArrays::default();
        let arguments = arguments.into_arguments(&mut call);
        // SAFETY: the target has all the arrays.
        unsafe { run::<F, T>(self.target_for(&call.0)?, arguments) }
    }

    /// Queues the reduction into `out`, which has one element. With no elements, that stays as it was.
    ///
    /// The queue keeps memory for the partial results: one for every few thousand elements, and at least 8 KiB.
    /// A reduction that is captured in a graph gets such memory of its own, for as long as that graph can run.
    pub fn reduce_arrays_into<'a, F: Reduction<T, Value: Plain>, T>(
        &'a self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, InArrays<'a>>,
        out: impl Into<DeviceViewMut<'a, F::Value>>,
    ) -> Result<()> {
        let mut call = InArrays::default();
        let (arguments, out) =
            (arguments.into_arguments(&mut call), out.into().into_argument(&mut call));
        // SAFETY: the target has all the arrays.
        unsafe { run_into::<F, T>(self.target_for(&call.0)?, arguments, out) }
    }
}

/// # Safety
/// The arrays are borrowed, and are where the target has its arrays.
pub(super) unsafe fn run<F: Reduction<T, Value: Plain>, T>(
    target: Target,
    arguments: F::Arguments,
) -> Result<Option<F::Value>> {
    require_listed::<Reducing<F>, T>()?;
    let len = length_of::<F, T>(arguments, ())?;
    // SAFETY: the caller guarantees the arrays, whose lengths have been checked.
    let value = unsafe {
        match target {
            Target::Cpu | Target::Simulator(_) => Cpu::reduce_in_chunks::<F, T>(arguments, len),
            Target::Pipeline(gpu) => gpu.reduce_in_pieces::<F, T>(arguments, len),
            Target::Queue(gpu, arrays) => gpu.await_reduction::<F, T>(arguments, 0, len, arrays),
        }
    };
    value.map_err(|error| {
        blame_length::<F, T>(
            error,
            arguments,
            "for another length, also give it an array of that length that is not whole",
        )
    })
}

/// # Safety
/// As for `run`, of device arrays. The output is exclusive.
pub(super) unsafe fn run_into<F: Reduction<T, Value: Plain>, T>(
    target: Target,
    arguments: F::Arguments,
    out: Output<F::Value>,
) -> Result<()> {
    require_listed::<Reducing<F>, T>()?;
    if out.len() != 1 {
        let message = format!(
            "the result of {} is one element, and the output has {}",
            F::NAME.function,
            out.len()
        );
        return Err(Error::new(ErrorKind::LengthMismatch, message));
    }
    // SAFETY: the caller guarantees the arrays, whose lengths are checked. All but a queue's are host memory.
    unsafe {
        if let Target::Queue(gpu, arrays) = target {
            let (len, out) =
                (length_of::<F, T>(arguments, ())?, DevicePointer::at(out.address().addr()));
            return gpu.queue_reduction::<F, T>(arguments, len, out, arrays);
        }
        run::<F, T>(target, arguments)
            .map(|value| value.map_or((), |value| out.address().write(value)))
    }
}
