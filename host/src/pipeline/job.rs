//! A transform of host memory, as the routes see it.

use crate::base::{DevicePointer, HostPointer};
use crate::driver::Stream;
use crate::error::Result;
use crate::launch::{LaunchContext, MOST_ARRAYS, Operands, Operation, Program, ValidLaunch};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub program: &'a Program,
    pub launch: &'a ValidLaunch,
    pub operation: &'a dyn Operation,
    pub operands: Operands<HostPointer>,
}

/// How a buffer is cut into equal parts for a job's arrays.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    parts: [usize; MOST_ARRAYS],
    /// A power of two, so that each holds whole elements.
    pub count: usize,
}

impl Layout {
    /// Where the array of this number starts, in a buffer of this size.
    pub fn offset_of(&self, array: usize, buffer_bytes: usize) -> usize {
        self.parts[array] * (buffer_bytes / self.count)
    }
}

impl Job<'_> {
    /// Each input has a part of a buffer. An output overwrites the input that it is, or else another of its size.
    pub(super) fn layout(&self) -> Layout {
        let (operands, mut parts) = (&self.operands, std::array::from_fn(|n| n));
        let (inputs, outputs) = (operands.inputs(), operands.outputs());
        let (mut is_taken, mut count) = ([false; MOST_ARRAYS], inputs.len());
        for (n, output) in operands.arrays().enumerate().skip(inputs.len()) {
            let mut candidates = operands.arrays().take(inputs.len()).enumerate();
            let is_free = |&(m, (start, bytes)): &(usize, _)| {
                !is_taken[m] && bytes == output.1 && !outputs.contains(&start)
            };
            let shared = candidates
                .clone()
                .find(|&(_, input)| input == output)
                .or_else(|| candidates.find(is_free));
            parts[n] = shared.map_or(count, |(m, _)| m);
            is_taken[parts[n]] = true;
            count = count.max(parts[n] + 1);
        }
        Layout { parts, count: count.next_power_of_two().max(2) }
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
        let bound = self.operation.bind(
            self.launch,
            &chunk,
            LaunchContext { program: Some(self.program), ..Default::default() },
        )?;
        // SAFETY: the launch was fitted to the chunk, which the caller guarantees.
        unsafe { self.program.queue(stream, &bound, false) }
    }
}
