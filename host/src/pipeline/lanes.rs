//! The pinned pool. A lane is what one thread needs: two slots, to fill one while the GPU has the other.

use crate::base::{HostPointer, Pointer, lock};
use crate::cpu::{STREAMING_BYTES, copy_past_cache};
use crate::driver::{Context, PinnedMemory, Stream};
use crate::error::Result;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

pub const SLOT_BYTES: usize = 2 << 20;
pub const MOST_LANES: usize = 16;

#[derive(Debug)]
pub struct Slot {
    pub stream: Stream,
    pub start: HostPointer,
}

impl Slot {
    /// Copies into the slot at `offset`. Plain stores keep the slot in the
    /// CPU's cache, from which the link reads it; streaming stores make the whole add a third slower.
    ///
    /// # Safety
    /// `from` is good for `bytes`, and the slot is idle and has room for them.
    pub unsafe fn fill(&self, offset: usize, from: HostPointer, bytes: usize) {
        let to = self.start.offset(offset);
        // SAFETY: the caller guarantees both ranges, and no caller's memory is a slot.
        unsafe { to.cast::<u8>().copy_from_nonoverlapping(from.cast(), bytes) };
    }

    /// Copies the slot's `bytes` from `offset` on to `to`, which is part of an output of `output_bytes`.
    ///
    /// # Safety
    /// `to` is good for `bytes` and is this thread's alone, and the slot is idle.
    pub unsafe fn empty_into(
        &self,
        offset: usize,
        to: HostPointer,
        bytes: usize,
        output_bytes: usize,
    ) {
        let from = self.start.offset(offset);
        // SAFETY: the caller guarantees both ranges, and no caller's memory is a slot.
        unsafe {
            if output_bytes >= STREAMING_BYTES {
                copy_past_cache(from, to, bytes);
            } else {
                to.cast::<u8>().copy_from_nonoverlapping(from.cast(), bytes);
            }
        }
    }
}

#[derive(Debug)]
struct Lane {
    slots: [Slot; 2],
    _memory: PinnedMemory,
}

impl Lane {
    fn new(streams: [Stream; 2], memory: PinnedMemory) -> Self {
        let [first, second] = streams;
        let slot = |stream, offset| Slot { stream, start: memory.start().offset(offset) };
        Self { slots: [slot(first, 0), slot(second, SLOT_BYTES)], _memory: memory }
    }
}

#[derive(Debug)]
pub struct Lanes {
    context: Arc<Context>,
    stock: Mutex<Stock>,
    changed: Condvar,
}

#[derive(Debug)]
struct Stock {
    idle: Vec<Lane>,
    /// The streams of the lanes that have no memory yet.
    spare_streams: Vec<[Stream; 2]>,
}

impl Stock {
    fn is_empty(&self) -> bool {
        self.idle.is_empty() && self.spare_streams.is_empty()
    }
}

impl Lanes {
    /// Memory is pinned when it is first needed. The streams are made now, since making one later
    /// might wait for other code's work.
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let pair = |_| Ok([Stream::new(context)?, Stream::new(context)?]);
        let spare_streams = (0..MOST_LANES).map(pair).collect::<Result<_>>()?;
        let stock = Mutex::new(Stock { idle: Vec::new(), spare_streams });
        Ok(Self { context: Arc::clone(context), stock, changed: Condvar::new() })
    }

    /// Leases a lane, waiting for one if all are in use. `None` if memory cannot be pinned. Should
    /// that be because the context is dead, the caller's next call says so.
    ///
    /// No thread waits for another while it has a lease, so this cannot deadlock.
    pub fn lease(&self) -> Option<Lease<'_>> {
        let stock = self.changed.wait_while(lock(&self.stock), |stock| stock.is_empty());
        self.take(stock.unwrap_or_else(PoisonError::into_inner))
    }

    /// As [`lease`](Self::lease), but `None` in place of waiting.
    pub fn try_lease(&self) -> Option<Lease<'_>> {
        self.take(lock(&self.stock))
    }

    fn take(&self, mut stock: MutexGuard<Stock>) -> Option<Lease<'_>> {
        if let Some(lane) = stock.idle.pop() {
            return Some(Lease { lanes: self, lane: Some(lane) });
        }
        let streams = stock.spare_streams.pop()?;
        drop(stock);
        let Ok(memory) = PinnedMemory::allocate(&self.context, 2 * SLOT_BYTES) else {
            self.stock_to_refill().spare_streams.push(streams);
            return None;
        };
        Some(Lease { lanes: self, lane: Some(Lane::new(streams, memory)) })
    }

    /// A wake-up is a system call, which a small transfer would notice. None waits unless it is empty.
    fn stock_to_refill(&self) -> MutexGuard<'_, Stock> {
        let stock = lock(&self.stock);
        if stock.is_empty() {
            self.changed.notify_all();
        }
        stock
    }
}

/// Returns its lane to the pool when dropped.
pub struct Lease<'a> {
    pub lanes: &'a Lanes,
    lane: Option<Lane>,
}

impl Lease<'_> {
    pub fn slots(&self) -> &[Slot] {
        self.lane.as_ref().map_or(&[], |lane| &lane.slots)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.lanes.stock_to_refill().idle.extend(self.lane.take());
    }
}
