//! A transform as the pipeline, the queues and the CPU see it.

use super::bound::BoundLaunch;
use super::configuration::{LaunchContext, ValidLaunch};
use super::operands::Operands;
use crate::base::{DevicePointer, HostPointer};
use crate::error::Result;

/// A function and its arguments, with their types erased. Its methods take its own operands, or a part or a copy of them.
pub trait Operation: Sync {
    /// The launch that does it.
    fn bind(
        &self,
        launch: &ValidLaunch,
        operands: &Operands<DevicePointer>,
        context: LaunchContext,
    ) -> Result<BoundLaunch>;

    /// Does a part of it on this thread. With `streaming`, the outputs are written past the cache.
    ///
    /// # Safety
    /// The operands are valid, and are no copy.
    unsafe fn run_on_cpu(&self, operands: Operands<HostPointer>, streaming: bool);
}
