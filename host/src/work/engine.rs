//! Work on host slices, whatever does it.

use super::operation::Operation;
use crate::base::{Element, HostPointer, Result, same_length_as_output};
use crate::launch::{BoundLaunch, Operands, Source, has_work};
use std::any::Any;

/// A GPU, or the CPU.
pub(crate) trait Engine {
    /// Does the work, and has stopped using the memory when it returns or unwinds.
    ///
    /// # Safety
    /// The operands are valid, and are those that the operation takes.
    unsafe fn run(&self, operation: &dyn Operation, operands: Operands<HostPointer>) -> Result<()>;

    /// Runs one launch to its end. Unless this is overridden, it runs on the CPU.
    ///
    /// # Safety
    /// The launch's arrays are slices in host memory, of which the outputs are exclusive. It meets its
    /// kernel's conditions.
    unsafe fn run_launch_to_end(&self, bound: BoundLaunch) -> Result<()> {
        // SAFETY: `escape_overflow` is made for such a handler, and the caller guarantees the arrays and the conditions.
        unsafe {
            vecadd_platform::overflow::catch_with(vecadd_device::cpu::escape_overflow);
            if has_work(bound.geometry, None)? { bound.run_on_cpu() } else { Ok(()) }
        }
    }

    /// The `Gpu` that this is, if it is one. That type is of a higher layer.
    fn gpu(&self) -> Option<&dyn Any> {
        None
    }
}

/// Checks the slices' lengths, and has `engine` work on them.
///
/// # Safety
/// The operation takes `N` arrays of `T`.
pub(crate) unsafe fn run_on_slices<T: Element, const N: usize>(
    engine: &(impl Engine + ?Sized),
    operation: &dyn Operation,
    inputs: [Source<&[T]>; N],
    out: &mut [T],
) -> Result<()> {
    let len = same_length_as_output(inputs.map(|input| input.array().map(<[T]>::len)), out.len())?;
    let out = HostPointer::new(out.as_mut_ptr());
    let inputs =
        inputs.map(|input| input.array().map_or(out, |slice| HostPointer::new(slice.as_ptr())));
    // SAFETY: the borrows last the call and `out`'s is exclusive, so the operands are valid.
    unsafe { engine.run(operation, Operands::new::<T, N>(inputs, out, len)) }
}
