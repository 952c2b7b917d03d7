//! Element-wise work on host memory, as the routes see it.

use crate::base::{DevicePointer, HostPointer, Result};
use crate::driver::Stream;
use crate::launch::{LaunchContext, Operands, Program, ValidLaunch};
use crate::work::Operation;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub program: &'a Program,
    pub launch: &'a ValidLaunch,
    pub operation: &'a dyn Operation,
    pub operands: Operands<HostPointer>,
}

impl Job<'_> {
    /// A buffer is cut into this many parts: one for each input, in a power of two so that each
    /// holds whole elements. The result overwrites the first.
    pub(super) fn buffer_parts(&self) -> usize {
        self.operands.inputs().len().next_power_of_two().max(2)
    }

    /// Queues the kernel for one chunk. Launches do not overlap here: each follows a copy or an
    /// idle stream, and the L2 does not keep host memory coherent.
    ///
    /// # Safety
    /// The chunk is valid, in memory that the GPU reaches, until the kernel has run.
    pub(super) unsafe fn queue(
        &self,
        stream: &Stream,
        chunk: Operands<DevicePointer>,
    ) -> Result<()> {
        let bound = self.operation.bind(self.launch, chunk, LaunchContext::default())?;
        // SAFETY: the launch was fitted to the chunk, which the caller guarantees.
        unsafe { self.program.queue(stream, &bound, false) }
    }
}
