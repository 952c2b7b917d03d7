//! A job's trip through the pinned slots.

use super::job::Job;
use super::lanes::{SLOT_BYTES, Slot};
use super::pinned_ranges::PinnedRanges;
use super::staged::Staging;
use crate::base::{Pointer, Result};
use crate::launch::{MOST_INPUTS, ValidLaunch};
use std::ops::Range;

/// The kernel uses pinned arrays where they are.
pub struct StagedJob<'a> {
    job: Job<'a>,
    input_is_pinned: [bool; MOST_INPUTS],
    out_is_pinned: bool,
}

impl<'a> StagedJob<'a> {
    pub fn new(job: Job<'a>, pinned: &PinnedRanges) -> Self {
        let is_pinned = |array| pinned.contains(array, job.operands.bytes());
        let input_is_pinned =
            std::array::from_fn(|n| job.operands.inputs().get(n).copied().is_none_or(is_pinned));
        Self { job, input_is_pinned, out_is_pinned: is_pinned(job.operands.out) }
    }

    pub fn with_launch(&self, launch: &'a ValidLaunch) -> Self {
        Self { job: Job { launch, ..self.job }, ..*self }
    }

    pub fn is_all_pinned(&self) -> bool {
        self.out_is_pinned && !self.input_is_pinned.contains(&false)
    }
}

impl Staging for StagedJob<'_> {
    unsafe fn submit(&self, slot: &Slot, bytes: Range<usize>) -> Result<()> {
        let (chunk, part) = (self.job.operands.part(bytes), SLOT_BYTES / self.job.buffer_parts());
        let place_input = |n: usize, input| match self.input_is_pinned[n] {
            true => input,
            // SAFETY: the slot is idle, and each of its parts holds a chunk.
            false => unsafe { slot.fill(n * part, input, chunk.bytes()) },
        };
        let out = if self.out_is_pinned { chunk.out } else { slot.start };
        let pinned = chunk
            .moved(|n, input| place_input(n, input).as_seen_by_kernels(), out.as_seen_by_kernels());
        // SAFETY: all of it is pinned. A staged result lands on the staged first input or in that
        // one's unused part, so the chunk stays valid.
        unsafe { self.job.queue(&slot.stream, pinned) }
    }

    unsafe fn collect(&self, slot: &Slot, bytes: Range<usize>) {
        let whole = self.job.operands;
        if !self.out_is_pinned {
            // SAFETY: the slot holds this chunk's result, and no other thread has this chunk.
            unsafe { slot.empty_into(whole.out.offset(bytes.start), bytes.len(), whole.bytes()) };
        }
    }
}
