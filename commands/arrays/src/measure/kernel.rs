//! The time of a kernel on resident data.

use super::sampling::{Effort, sample_interleaved};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::time::Instant;
use vecadd_host::Gpu;
use vecadd_host::probe::{Stopwatch, compresses, info_of};

/// No launch is quicker than this.
const LEAST_LAUNCH_SECONDS: f64 = 1e-7;
/// How far above the memory's peak a launch can seem: if its data fits the L2 or is compressed,
/// and otherwise.
const MOST_OVER_PEAK: [f64; 2] = [20.0, 1.25];
/// The GPU's time lies within the host's. This much more is put down to the two clocks' own errors.
const MOST_SECONDS_OVER_HOST: f64 = 0.25;

pub const HOST_CLOCK_WARNING: &str = "the GPU's events gave impossible times, so kernels were timed by the host's clock, which adds a few microseconds";

/// Which clock timed a figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    Gpu,
    Host,
}

/// Queues one launch.
type Launch<'a> = &'a mut dyn FnMut() -> vecadd_host::Result<()>;

/// Times launches by the GPU's events. Some virtual machines give impossible times for those, and
/// from the first such time on, it uses the host's clock.
pub struct KernelTimer {
    gpu: Gpu,
    stopwatch: Stopwatch,
    clock: Cell<Clock>,
}

impl KernelTimer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), stopwatch: Stopwatch::new(gpu)?, clock: Cell::new(Clock::Gpu) })
    }

    pub fn clock(&self) -> Clock {
        self.clock.get()
    }

    /// The median seconds of a launch that moves `bytes`, when it is made back to back.
    pub fn median(&self, effort: Effort, bytes: usize, launch: Launch) -> Result<f64> {
        let time = |_, repeats| self.back_to_back(repeats, bytes, launch);
        Ok(sample_interleaved(1, effort, time)?[0].median)
    }

    /// The seconds for `repeats` launches. One more goes first, untimed, so that the GPU's clock
    /// starts when it is already busy.
    pub fn back_to_back(&self, repeats: usize, bytes: usize, launch: Launch) -> Result<f64> {
        launch()?;
        self.in_one_batch(repeats, bytes, launch)
    }

    /// As [`back_to_back`](Self::back_to_back), within [`Gpu::repeat`]. The first launches and the making of the graph count too.
    pub fn in_a_loop(&self, repeats: usize, bytes: usize, launch: Launch) -> Result<f64> {
        launch()?;
        self.of_batch(repeats, bytes, &mut || self.gpu.repeat(repeats, |_| launch()))
    }

    /// The seconds for `repeats` launches that each find the GPU idle.
    pub fn one_by_one(&self, repeats: usize, bytes: usize, launch: Launch) -> Result<f64> {
        (0..repeats).map(|_| self.in_one_batch(1, bytes, launch)).sum()
    }

    /// The seconds for `repeats` launches, from the end of whatever was queued before them.
    pub fn in_one_batch(&self, repeats: usize, bytes: usize, launch: Launch) -> Result<f64> {
        self.of_batch(repeats, bytes, &mut || (0..repeats).try_for_each(|_| launch()))
    }

    fn of_batch(&self, repeats: usize, bytes: usize, mut batch: Launch) -> Result<f64> {
        if self.clock() == Clock::Gpu {
            let start = Instant::now();
            let seconds = self.stopwatch.time(&mut batch)?;
            let most = 2.0 * start.elapsed().as_secs_f64() + MOST_SECONDS_OVER_HOST;
            if (repeats as f64 * self.least_seconds(bytes)..=most).contains(&seconds) {
                return Ok(seconds);
            }
            self.clock.set(Clock::Host);
        }
        self.gpu.synchronize()?;
        let start = Instant::now();
        batch().and_then(|()| self.gpu.synchronize())?;
        Ok(start.elapsed().as_secs_f64())
    }

    fn least_seconds(&self, bytes: usize) -> f64 {
        let gpu = info_of(&self.gpu);
        let over_peak =
            MOST_OVER_PEAK[usize::from(bytes > 8 * gpu.l2_size && !compresses(&self.gpu))];
        let in_memory =
            gpu.peak_bytes_per_second.map_or(0.0, |peak| bytes as f64 / (peak * over_peak));
        // Empty arrays launch nothing.
        if bytes == 0 { 0.0 } else { in_memory.max(LEAST_LAUNCH_SECONDS) }
    }
}
