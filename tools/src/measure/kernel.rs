//! The time of a kernel on resident data.

use super::sampling::{Effort, sample_interleaved};
use anyhow::Result;
use vecadd_host::Gpu;
use vecadd_host::internal::Stopwatch;

/// The median seconds, by the GPU's clock, of what `launch` queues when it is called back to back.
pub fn seconds_a_launch(
    gpu: &Gpu,
    effort: Effort,
    mut launch: impl FnMut() -> vecadd_host::Result<()>,
) -> Result<f64> {
    let stopwatch = Stopwatch::new(gpu)?;
    let time = |_, repeats| Ok(stopwatch.time_back_to_back(repeats, &mut launch)?);
    Ok(sample_interleaved(1, effort, time)?[0].median)
}
