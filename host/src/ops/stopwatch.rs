//! The GPU's own clock.

use crate::driver::Event;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::memory::Queue;

/// Times the work on one queue.
#[derive(Debug)]
pub struct Stopwatch {
    start: Event,
    stop: Event,
    queue: Queue,
}

impl Stopwatch {
    /// A stopwatch on the handle's queue.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let event = || Event::for_timing(&gpu.shared().context);
        Ok(Self { start: event()?, stop: event()?, queue: gpu.queue().clone() })
    }

    /// Waits for the work that `queue` queues, and returns the seconds that the GPU spent on it.
    pub fn time(&self, queue: impl FnOnce() -> Result<()>) -> Result<f64> {
        self.start.record(self.queue.stream())?;
        queue()?;
        self.stop.record(self.queue.stream())?;
        self.stop.seconds_since(&self.start)
    }
}
