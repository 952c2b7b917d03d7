//! Chooses the route for each job and transfer.

use super::copied::CopyEngines;
use super::job::Job;
use super::lanes::{Lanes, SLOT_BYTES};
use super::pinned_ranges::PinnedRanges;
use super::race::Race;
use super::staged;
use super::staged_job::StagedJob;
use super::transfer::{Direction, Transfer};
use crate::base::{DevicePointer, HostPointer};
use crate::driver::{Allocator, Stream, require_same_process};
use crate::error::{ErrorKind, Result};
use std::sync::Arc;

/// From this many bytes of each pinned array, the link is best used both ways at once.
const TWO_WAY_BYTES: usize = 256 << 10;
/// From this many, the copy engines may repay their slow start.
const COPY_ENGINE_BYTES: usize = 64 << 20;
/// From this many pageable bytes, staging on several threads always beats the driver, which uses one.
const STAGED_TRANSFER_BYTES: usize = 8 << 20;
/// Below this many, a transfer is over before another thread could help.
const ONE_PIECE_BYTES: usize = 512 << 10;
/// Below this many, the driver sends an upload within the command itself, and nothing beats that.
const INLINE_UPLOAD_BYTES: usize = 32 << 10;

/// The buffers and streams that one GPU's routes reuse: at most 64 MiB pinned and 96 MiB on the
/// device, allocated as they are first needed.
#[derive(Debug)]
pub struct Pipeline {
    pub pinned: PinnedRanges,
    lanes: Lanes,
    copy_engines: CopyEngines,
    /// For transfers that are not staged. It holds nothing else, so they wait for nothing else.
    transfers: Stream,
    pinned_jobs: Race,
    uploads: Race,
    downloads: Race,
}

impl Pipeline {
    pub fn new(allocator: &Arc<Allocator>) -> Result<Self> {
        Ok(Self {
            pinned: PinnedRanges::default(),
            lanes: Lanes::new(&allocator.context)?,
            copy_engines: CopyEngines::new(allocator)?,
            transfers: Stream::new(&allocator.context)?,
            pinned_jobs: Race::new(2),
            uploads: Race::new(6),
            downloads: Race::new(6),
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
        // SAFETY: the caller guarantees the operands.
        let by_engines = || unsafe { self.copy_engines.run(job) };
        let by_kernels = |staged: &StagedJob, chunk| match self.lanes.lease() {
            // SAFETY: the caller guarantees the operands, and a chunk fits in a part of any slot it uses.
            Some(lane) => unsafe { staged::run(lane, bytes, chunk, staged) },
            None => by_engines(),
        };
        let staged = StagedJob::new(job, &self.pinned);
        if !staged.is_all_pinned() {
            return by_kernels(&staged, staged::chunk_size(bytes, staged.largest_chunk()));
        }
        // With nothing to stage, the whole job is one chunk.
        let launch = if bytes < TWO_WAY_BYTES { job.launch } else { &job.launch.across_link() };
        let by_one_kernel = || by_kernels(&staged.with_launch(launch), bytes);
        if bytes < COPY_ENGINE_BYTES {
            return by_one_kernel();
        }
        let by_engines_if_they_fit = || match by_engines() {
            Err(error)
                if error.kind() == ErrorKind::OutOfMemory && !self.copy_engines.has_room() =>
            {
                by_one_kernel()
            }
            result => result,
        };
        self.pinned_jobs.run(bytes, [&by_one_kernel, &by_engines_if_they_fit])
    }

    /// # Safety
    /// `to` is this GPU's memory, is as long as `from`, and has no other user until this returns.
    pub unsafe fn upload<T>(&self, from: &[T], to: DevicePointer) -> Result<()> {
        let host = HostPointer::new(from.as_ptr());
        // SAFETY: the caller guarantees `to`, and `from` is borrowed for the call.
        unsafe {
            self.transfer(Transfer {
                direction: Direction::Up,
                host,
                device: to,
                bytes: size_of_val(from),
            })
        }
    }

    /// # Safety
    /// `from` is this GPU's memory, is as long as `to`, and has no writer until this returns. It holds `T`s.
    pub unsafe fn download<T>(&self, from: DevicePointer, to: &mut [T]) -> Result<()> {
        let (host, bytes) = (HostPointer::new(to.as_mut_ptr()), size_of_val(to));
        // SAFETY: the caller guarantees `from`, and `to` is borrowed mutably for the call.
        unsafe { self.transfer(Transfer { direction: Direction::Down, host, device: from, bytes }) }
    }

    /// # Safety
    /// Both ranges are valid for the call, and the destination is exclusive.
    unsafe fn transfer(&self, transfer: Transfer) -> Result<()> {
        require_same_process()?;
        let Transfer { host, bytes, direction, .. } = transfer;
        let by_driver = || {
            let pending = self.transfers.pending();
            // SAFETY: the caller guarantees the ranges, and `pending` outlasts the copy.
            unsafe { transfer.queue(&self.transfers)? };
            pending.finish()
        };
        // The lanes may all be busy with another thread's long add, which this must not wait for.
        let by_slots = || match self.lanes.try_lease() {
            // SAFETY: the caller guarantees the ranges, and a chunk fits in a slot.
            Some(lane) => unsafe {
                staged::run(lane, bytes, staged::chunk_size(bytes, SLOT_BYTES), &transfer)
            },
            None => by_driver(),
        };
        let in_one_piece = |is_staged| match self.lanes.try_lease() {
            // SAFETY: the caller guarantees the ranges, the slot is leased, and the transfer is small.
            Some(lane) => unsafe { transfer.in_one_piece(&lane.slots()[0], is_staged) },
            None => by_driver(),
        };
        let race = if direction == Direction::Up { &self.uploads } else { &self.downloads };
        match (direction, bytes) {
            (_, 0) => by_driver(),
            (Direction::Up, ..INLINE_UPLOAD_BYTES) => in_one_piece(false),
            _ if self.pinned.contains(host, bytes) => by_driver(),
            (Direction::Up, ..ONE_PIECE_BYTES) => {
                race.run(bytes, [&|| in_one_piece(true), &|| in_one_piece(false)])
            }
            (Direction::Down, ..ONE_PIECE_BYTES) => {
                race.run(bytes, [&|| in_one_piece(true), &by_driver])
            }
            (_, STAGED_TRANSFER_BYTES..) => by_slots(),
            _ => race.run(bytes, [&by_driver, &by_slots]),
        }
    }
}
