//! Passes a range through the pinned slots in chunks, on several threads.

use super::lanes::{Lease, MOST_LANES, Slot};
use crate::base::{Chunks, threads};
use crate::error::Result;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;

/// Below this, the driver's calls cost more than another thread saves.
const SMALLEST_CHUNK: usize = 128 << 10;

/// The two ends of a chunk's trip. Both are `unsafe`: the slot must be idle and the caller's, and
/// each range is submitted once and then collected once.
pub trait Staging: Sync {
    /// Fills the slot and queues the GPU's work on the slot's stream.
    unsafe fn submit(&self, slot: &Slot, bytes: Range<usize>) -> Result<()>;

    /// Empties the slot, after that work has ended.
    unsafe fn collect(&self, slot: &Slot, bytes: Range<usize>);
}

/// A power of two, so whole elements, that gives each lane a chunk where the range allows.
pub fn chunk_size(bytes: usize, largest: usize) -> usize {
    (bytes / MOST_LANES).next_power_of_two().clamp(SMALLEST_CHUNK, largest)
}

/// Runs `staging` over `0..bytes`, on the caller's lane and on those that are free for helpers.
///
/// # Safety
/// The memory that `staging` uses is valid for the whole call, and it can take chunks of this size.
pub unsafe fn run(own: Lease, bytes: usize, chunk: usize, staging: &dyn Staging) -> Result<()> {
    let (lanes, mut own_lease) = (own.lanes, Some(own));
    let chunks = Chunks::new(bytes, chunk);
    let first_error = OnceLock::new();
    let work = |lease: Lease| {
        // SAFETY: the caller guarantees the memory, and that a chunk fits.
        if let Err(error) = unsafe { drain(&lease, &chunks, staging) } {
            chunks.cancel();
            let _ = first_error.set(error);
        }
    };
    threads::with_helpers(
        chunks.count().min(MOST_LANES),
        &mut || own_lease.take().map_or((), work),
        &|| lanes.try_lease().map_or((), work),
    );
    first_error.into_inner().map_or(Ok(()), Err)
}

/// One thread's loop: keeps both slots busy until the chunks run out.
unsafe fn drain(lease: &Lease, chunks: &Chunks, staging: &dyn Staging) -> Result<()> {
    let mut idle: Vec<&Slot> = lease.slots().iter().rev().collect();
    let mut in_flight = VecDeque::new();
    loop {
        if let Some(&slot) = idle.last()
            && let Some(bytes) = chunks.take()
        {
            idle.pop();
            in_flight.push_back((slot, bytes.clone(), slot.stream.pending()));
            // SAFETY: the slot is leased and idle, and the chunk is ours alone.
            unsafe { staging.submit(slot, bytes)? };
        } else if let Some((slot, bytes, pending)) = in_flight.pop_front() {
            pending.finish()?;
            // SAFETY: this chunk was submitted to this slot, and its work has ended.
            unsafe { staging.collect(slot, bytes) };
            idle.push(slot);
        } else {
            return Ok(());
        }
    }
}
