//! One upload or download, made directly or through the pinned slots.

use super::lanes::{SLOT_BYTES, Slot};
use super::staged::Staging;
use crate::base::{DevicePointer, HostPointer, Pointer};
use crate::cpu::copy_past_cache;
use crate::driver::Stream;
use crate::error::Result;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub direction: Direction,
    pub host: HostPointer,
    pub device: DevicePointer,
    pub bytes: usize,
}

impl Transfer {
    /// # Safety
    /// Both ranges stay valid, and the destination unshared, until the copy has run.
    pub unsafe fn queue(self, stream: &Stream) -> Result<()> {
        // SAFETY: the caller guarantees that both ranges outlive the copy.
        unsafe {
            match self.direction {
                Direction::Up => stream.queue_upload(self.host, self.device, self.bytes),
                Direction::Down => stream.queue_download(self.device, self.host, self.bytes),
            }
        }
    }

    /// Makes a small transfer in one copy on the slot's stream, through the slot if it `is_staged`.
    ///
    /// # Safety
    /// As for [`queue`](Self::queue). The slot is idle and the caller's, and the transfer fits in half of it.
    pub unsafe fn in_one_piece(self, slot: &Slot, is_staged: bool) -> Result<()> {
        let pending = slot.stream.pending();
        // SAFETY: the caller guarantees the ranges and the slot, whose second half is free for the flag.
        unsafe {
            let flag = &mut *slot.start.offset(SLOT_BYTES / 2).cast::<u32>();
            if !is_staged {
                return self.queue(&slot.stream).and_then(|()| pending.finish_by_watching(flag));
            }
            // Streaming stores need not first fetch what they overwrite, which one core is slow to do.
            if self.direction == Direction::Up {
                copy_past_cache(self.host, slot.start, self.bytes);
            }
            Self { host: slot.start, ..self }.queue(&slot.stream)?;
            pending.finish_by_watching(flag)?;
            if self.direction == Direction::Down {
                copy_past_cache(slot.start, self.host, self.bytes);
            }
        }
        Ok(())
    }
}

impl Staging for Transfer {
    unsafe fn submit(&self, slot: &Slot, bytes: Range<usize>) -> Result<()> {
        let device = self.device.offset(bytes.start);
        // SAFETY: the chunk lies within both ranges, and fits in the idle slot.
        unsafe {
            if self.direction == Direction::Up {
                slot.fill(0, self.host.offset(bytes.start), bytes.len());
            }
            Self { host: slot.start, device, bytes: bytes.len(), ..*self }.queue(&slot.stream)
        }
    }

    unsafe fn collect(&self, slot: &Slot, bytes: Range<usize>) {
        if self.direction == Direction::Down {
            // SAFETY: the slot holds this chunk, and no other thread has it.
            unsafe { slot.empty_into(0, self.host.offset(bytes.start), bytes.len(), self.bytes) };
        }
    }
}
