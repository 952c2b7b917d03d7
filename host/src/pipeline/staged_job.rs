//! A job's trip through the pinned slots.

use super::job::{Job, Layout};
use super::lanes::{SLOT_BYTES, Slot};
use super::pinned_ranges::PinnedRanges;
use super::staged::Staging;
use crate::base::{HostPointer, Pointer};
use crate::error::Result;
use crate::launch::{MOST_ARRAYS, Operands, ValidLaunch};
use std::ops::Range;

/// The kernel uses pinned arrays where they are.
pub struct StagedJob<'a> {
    job: Job<'a>,
    layout: Layout,
    is_staged: [bool; MOST_ARRAYS],
}

impl<'a> StagedJob<'a> {
    pub fn new(job: Job<'a>, pinned: &PinnedRanges) -> Self {
        let mut arrays = job.operands.arrays();
        let is_staged = std::array::from_fn(|_| {
            arrays.next().is_some_and(|(start, bytes)| !pinned.contains(start, bytes))
        });
        Self { job, layout: job.layout(), is_staged }
    }

    pub fn with_launch(&self, launch: &'a ValidLaunch) -> Self {
        Self { job: Job { launch, ..self.job }, ..*self }
    }

    pub fn is_all_pinned(&self) -> bool {
        !self.is_staged.contains(&true)
    }

    pub fn largest_chunk(&self) -> usize {
        SLOT_BYTES / self.layout.count
    }

    /// Of the arrays with these numbers, each that is staged: its offset in a slot, its start and its bytes.
    fn staged(
        &self,
        chunk: &Operands<HostPointer>,
        numbers: Range<usize>,
    ) -> impl Iterator<Item = (usize, HostPointer, usize)> {
        let arrays = chunk
            .arrays()
            .enumerate()
            .filter(move |(n, _)| numbers.contains(n) && self.is_staged[*n]);
        arrays.map(|(n, (start, bytes))| (self.layout.offset_of(n, SLOT_BYTES), start, bytes))
    }
}

impl Staging for StagedJob<'_> {
    unsafe fn submit(&self, slot: &Slot, bytes: Range<usize>) -> Result<()> {
        let chunk = self.job.operands.part(bytes);
        for (offset, from, bytes) in self.staged(&chunk, 0..chunk.inputs().len()) {
            // SAFETY: the slot is idle, and each of its parts holds a chunk.
            unsafe { slot.fill(offset, from, bytes) };
        }
        let pinned = chunk.moved(|n, start| {
            let in_slot = || slot.start.offset(self.layout.offset_of(n, SLOT_BYTES));
            if self.is_staged[n] { in_slot() } else { start }.as_seen_by_kernels()
        });
        // SAFETY: all of it is pinned. A staged result has a part to itself, or lands on an input of its size, so
        // the chunk stays valid.
        unsafe { self.job.queue(&slot.stream, pinned) }
    }

    unsafe fn collect(&self, slot: &Slot, bytes: Range<usize>) {
        let chunk = self.job.operands.part(bytes);
        for (offset, to, bytes) in self.staged(&chunk, chunk.inputs().len()..MOST_ARRAYS) {
            // SAFETY: the slot holds this chunk's result, and no other thread has this chunk.
            unsafe { slot.empty_into(offset, to, bytes, self.job.operands.bytes()) };
        }
    }
}
