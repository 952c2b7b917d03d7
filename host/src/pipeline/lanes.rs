//! The pinned pool. A lane is what one thread needs: two slots, to fill one while the GPU has the other.

use crate::cpu::{STREAMING_BYTES, copy_past_cache};
use crate::driver::{Context, PinnedMemory, Stream};
use crate::error::Result;
use crate::pointer::{HostPointer, Pointer};
use crate::threads::lock;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

pub const SLOT_BYTES: usize = 2 << 20;
pub const MOST_LANES: usize = 16;

#[derive(Debug)]
pub struct Slot {
    pub stream: Stream,
    pub start: HostPointer,
}

impl Slot {
    /// Copies into the slot at `offset`, and returns that place. Plain stores keep the slot in the
    /// CPU's cache, from which the link reads it; streaming stores make the whole add a third slower.
    ///
    /// # Safety
    /// `from` is good for `bytes`, and the slot is idle and has room for them.
    pub unsafe fn fill(&self, offset: usize, from: HostPointer, bytes: usize) -> HostPointer {
        let to = self.start.offset(offset);
        // SAFETY: the caller guarantees both ranges, and no caller's memory is a slot.
        unsafe { to.cast::<u8>().copy_from_nonoverlapping(from.cast(), bytes) };
        to
    }

    /// Copies the slot's first `bytes` to `to`, which is part of an output of `output_bytes`.
    ///
    /// # Safety
    /// `to` is good for `bytes` and is this thread's alone, and the slot is idle.
    pub unsafe fn empty_into(&self, to: HostPointer, bytes: usize, output_bytes: usize) {
        // SAFETY: the caller guarantees both ranges, and no caller's memory is a slot.
        unsafe {
            if output_bytes >= STREAMING_BYTES {
                copy_past_cache(self.start, to, bytes);
            } else {
                to.cast::<u8>().copy_from_nonoverlapping(self.start.cast(), bytes);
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
    /// `None` if memory cannot be pinned. Should that be because the context is dead, the
    /// caller's next call says so.
    fn new(context: &Arc<Context>) -> Result<Option<Self>> {
        let Ok(memory) = PinnedMemory::allocate(context, 2 * SLOT_BYTES) else {
            return Ok(None);
        };
        let slot = |number: usize| {
            let start = memory.start().offset(number * SLOT_BYTES);
            Stream::new(context).map(|stream| Slot { stream, start })
        };
        Ok(Some(Self { slots: [slot(0)?, slot(1)?], _memory: memory }))
    }
}

#[derive(Debug)]
pub struct Lanes {
    context: Arc<Context>,
    stock: Mutex<Stock>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct Stock {
    idle: Vec<Lane>,
    /// Lanes in use or being made.
    leased: usize,
}

impl Lanes {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { context: Arc::clone(context), stock: Mutex::default(), changed: Condvar::new() }
    }

    /// Leases a lane, waiting for one if all are in use. `None` if memory cannot be pinned.
    ///
    /// No thread waits for another while it has a lease, so this cannot deadlock.
    pub fn lease(&self) -> Result<Option<Lease<'_>>> {
        let stock = self.changed.wait_while(lock(&self.stock), |stock| stock.leased == MOST_LANES);
        self.take(stock.unwrap_or_else(PoisonError::into_inner))
    }

    /// As [`lease`](Self::lease), but `None` in place of waiting.
    pub fn try_lease(&self) -> Result<Option<Lease<'_>>> {
        let stock = lock(&self.stock);
        if stock.leased == MOST_LANES { Ok(None) } else { self.take(stock) }
    }

    fn take(&self, mut stock: std::sync::MutexGuard<Stock>) -> Result<Option<Lease<'_>>> {
        stock.leased += 1;
        let mut lease = Lease { lanes: self, lane: stock.idle.pop() };
        drop(stock);
        if lease.lane.is_none() {
            lease.lane = Lane::new(&self.context)?;
        }
        Ok(lease.lane.is_some().then_some(lease))
    }
}

/// Returns its lane to the pool when dropped.
pub struct Lease<'a> {
    lanes: &'a Lanes,
    lane: Option<Lane>,
}

impl Lease<'_> {
    pub fn slots(&self) -> &[Slot] {
        self.lane.as_ref().map_or(&[], |lane| &lane.slots)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut stock = lock(&self.lanes.stock);
        stock.leased -= 1;
        stock.idle.extend(self.lane.take());
        self.lanes.changed.notify_one();
    }
}
