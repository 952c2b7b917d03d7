//! Chooses the route for each job and transfer.

use super::copied::CopyEngines;
use super::job::Job;
use super::lanes::{Lanes, SLOT_BYTES};
use super::pinned_ranges::PinnedRanges;
use super::staged;
use super::staged_job::StagedJob;
use super::transfer::{Direction, Transfer};
use crate::base::{DevicePointer, ErrorKind, HostPointer, Result};
use crate::driver::{Allocator, Stream, require_same_process};
use std::sync::Arc;

/// From this many bytes of each pinned array, the copy engines repay their slow start.
const COPY_ENGINE_BYTES: usize = 256 << 20;
/// From this many pageable bytes, a transfer is staged on several threads, where the driver would
/// use one.
const STAGED_TRANSFER_BYTES: usize = 2 << 20;

/// The buffers and streams that one GPU's routes reuse: at most 64 MiB pinned and 96 MiB on the
/// device, allocated as they are first needed.
#[derive(Debug)]
pub struct Pipeline {
    pub pinned: PinnedRanges,
    lanes: Lanes,
    copy_engines: CopyEngines,
    /// For transfers that are not staged. It holds nothing else, so they wait for nothing else.
    transfers: Stream,
}

impl Pipeline {
    pub fn new(allocator: &Arc<Allocator>) -> Result<Self> {
        Ok(Self {
            pinned: PinnedRanges::default(),
            lanes: Lanes::new(&allocator.context)?,
            copy_engines: CopyEngines::new(allocator)?,
            transfers: Stream::new(&allocator.context)?,
        })
    }

    /// How many jobs have gone by the copy engines.
    pub fn jobs_by_copy_engines(&self) -> usize {
        self.copy_engines.jobs_done()
    }

    /// # Safety
    /// The job's operands are valid, and are those that its operation takes.
    pub unsafe fn run(&self, job: Job) -> Result<()> {
        require_same_process()?;
        let bytes = job.operands.bytes();
        if bytes == 0 {
            return Ok(());
        }
        let staged = StagedJob::new(job, &self.pinned);
        if staged.is_all_pinned() && bytes >= COPY_ENGINE_BYTES {
            // SAFETY: the caller guarantees the operands.
            match unsafe { self.copy_engines.run(job) } {
                Err(error)
                    if error.kind() == ErrorKind::OutOfMemory && !self.copy_engines.has_room() => {}
                result => return result,
            }
        }
        // With nothing to stage, the whole job is one chunk.
        let chunk = match staged.is_all_pinned() {
            true => bytes,
            false => staged::chunk_size(bytes, SLOT_BYTES / job.buffer_parts()),
        };
        // SAFETY: the caller guarantees the operands, and a chunk fits in a part of any slot it uses.
        unsafe {
            staged::run(&self.lanes, bytes, chunk, &staged)
                .unwrap_or_else(|| self.copy_engines.run(job))
        }
    }

    /// # Safety
    /// `to` is this GPU's memory, is as long as `from`, and has no other user until this returns.
    pub unsafe fn upload(&self, from: &[u8], to: DevicePointer) -> Result<()> {
        let host = HostPointer::new(from.as_ptr());
        // SAFETY: the caller guarantees `to`, and `from` is borrowed for the call.
        unsafe {
            self.transfer(Transfer {
                direction: Direction::Up,
                host,
                device: to,
                bytes: from.len(),
            })
        }
    }

    /// # Safety
    /// `from` is this GPU's memory, is as long as `to`, and has no writer until this returns.
    pub unsafe fn download(&self, from: DevicePointer, to: &mut [u8]) -> Result<()> {
        let (host, bytes) = (HostPointer::new(to.as_mut_ptr()), to.len());
        // SAFETY: the caller guarantees `from`, and `to` is borrowed mutably for the call.
        unsafe { self.transfer(Transfer { direction: Direction::Down, host, device: from, bytes }) }
    }

    /// # Safety
    /// Both ranges are valid for the call, and the destination is exclusive.
    unsafe fn transfer(&self, transfer: Transfer) -> Result<()> {
        require_same_process()?;
        let Transfer { host, bytes, .. } = transfer;
        if bytes >= STAGED_TRANSFER_BYTES && !self.pinned.contains(host, bytes) {
            let chunk = staged::chunk_size(bytes, SLOT_BYTES);
            // SAFETY: the caller guarantees the ranges, and a chunk fits in a slot.
            if let Some(result) = unsafe { staged::run(&self.lanes, bytes, chunk, &transfer) } {
                return result;
            }
        }
        let pending = self.transfers.pending();
        // SAFETY: the caller guarantees the ranges, and `pending` outlasts the copy.
        unsafe { transfer.queue(&self.transfers)? };
        pending.finish()
    }
}
