//! Upload, kernel and download in chunks, on three streams, so that the three overlap.

use super::job::Job;
use crate::base::{Pointer, lock};
use crate::driver::{Allocator, DeviceMemory, Need, Pending, Stream};
use crate::error::{ErrorKind, Result};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

const STREAMS: usize = 3;
const LARGEST_BUFFER: usize = 32 << 20;
const SMALLEST_BUFFER: usize = 512 << 10;

#[derive(Debug)]
pub struct CopyEngines {
    streams: Vec<Stream>,
    room: Mutex<Option<Room>>,
    allocator: Arc<Allocator>,
    jobs_done: AtomicUsize,
}

/// A buffer on the device for each stream.
#[derive(Debug)]
struct Room {
    memory: DeviceMemory,
    buffer_bytes: usize,
}

impl Room {
    /// On a crowded GPU it makes do with smaller buffers.
    fn new(allocator: &Allocator) -> Result<Self> {
        let mut buffer_bytes = LARGEST_BUFFER;
        loop {
            match allocator.allocate(Need { bytes: STREAMS * buffer_bytes, compression: false }) {
                Err(error)
                    if error.kind() == ErrorKind::OutOfMemory && buffer_bytes > SMALLEST_BUFFER =>
                {
                    buffer_bytes /= 4
                }
                memory => return Ok(Self { memory: memory?, buffer_bytes }),
            }
        }
    }
}

impl CopyEngines {
    pub fn new(allocator: &Arc<Allocator>) -> Result<Self> {
        Ok(Self {
            streams: (0..STREAMS)
                .map(|_| Stream::new(&allocator.context))
                .collect::<Result<_>>()?,
            room: Mutex::default(),
            allocator: Arc::clone(allocator),
            jobs_done: 0.into(),
        })
    }

    pub fn has_room(&self) -> bool {
        lock(&self.room).is_some()
    }

    pub fn jobs_done(&self) -> usize {
        self.jobs_done.load(Ordering::Relaxed)
    }

    /// # Safety
    /// The job's operands are valid, and are those that its operation takes.
    pub unsafe fn run(&self, job: Job) -> Result<()> {
        let mut room = lock(&self.room);
        let Room { memory, buffer_bytes } = match &mut *room {
            Some(room) => &*room,
            none => none.insert(Room::new(&self.allocator)?),
        };
        let (bytes, layout, inputs) =
            (job.operands.bytes(), job.layout(), job.operands.inputs().len());
        let chunk = buffer_bytes / layout.count;
        let pending: Vec<Pending> = self.streams.iter().map(Stream::pending).collect();
        for (start, (number, stream)) in
            (0..bytes).step_by(chunk).zip(self.streams.iter().enumerate().cycle())
        {
            let host = job.operands.part(start..bytes.min(start + chunk));
            let buffer = memory.start.offset(number * buffer_bytes);
            let device = host.moved(|n, _| buffer.offset(layout.offset_of(n, *buffer_bytes)));
            let pairs = host.arrays().zip(device.arrays());
            // SAFETY: the lock makes the buffers ours, each stream reuses its own in order, and
            // `pending` outlasts the copies.
            unsafe {
                for ((from, bytes), (to, _)) in pairs.clone().take(inputs) {
                    stream.queue_upload(from, to, bytes)?;
                }
                job.queue(stream, device)?;
                for ((to, bytes), (from, _)) in pairs.skip(inputs) {
                    stream.queue_download(from, to, bytes)?;
                }
            }
        }
        pending.into_iter().try_for_each(Pending::finish)?;
        self.jobs_done.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}
