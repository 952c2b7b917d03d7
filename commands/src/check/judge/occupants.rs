//! Judges whether other work was on the GPU at the start.

use super::health::{judged, reading};
use super::rules::OTHER_PROCESSES;
use crate::check::finding::Finding;
use crate::check::supervisor::Observations;
use crate::shared::nvml::BUSY_PERCENT;
use vecadd_arrays::units::bytes;

/// Idle cards show a few hundred MiB, and a large card's CUDA context takes more.
const LITTLE_BYTES: u64 = 400 << 20;
/// NVML does not say how busy a MIG instance is, so there any context must show by its memory.
const LITTLE_BYTES_OF_MIG: u64 = 96 << 20;
/// Drawing a desktop keeps a card that is at its lowest clock fairly busy.
const BUSY_PERCENT_OF_DESKTOP: u32 = 50;

pub fn judge(gpu: &Observations) -> Finding {
    judged(OTHER_PROCESSES, reading!(&gpu.nvml, other_processes), |rule, ids| {
        if !ids.is_empty() {
            let fact = format!("other processes compute on it: {ids:?}");
            return rule.at_most(ids.len() as f64, 0.0, fact);
        }
        // NVML hides other containers' processes, but not what they take.
        let hidden = |fact: String| {
            rule.at_most(1.0, 0.0, fact + ", though NVML lists no process that only computes")
        };
        let is_desktop = reading!(&gpu.nvml, desktop) == Ok(true);
        let least_busy = if is_desktop { BUSY_PERCENT_OF_DESKTOP } else { BUSY_PERCENT };
        match (reading!(&gpu.nvml, busy_percent), reading!(&gpu.nvml, used_memory_bytes)) {
            (Ok(busy), _) if busy >= least_busy => {
                hidden(format!("it is busy {busy}% of the time"))
            }
            (_, Ok(used)) if used > most_idle_bytes(gpu, is_desktop) => {
                hidden(format!("{} of its memory is in use", bytes(used.into())))
            }
            (Ok(_), _) | (_, Ok(..=LITTLE_BYTES_OF_MIG)) => {
                rule.at_most(0.0, 0.0, "no other process computes on it")
            }
            _ => rule.skipped("NVML does not say how busy it is, and may hide processes"),
        }
    })
}

/// What may be in use with no process to account for it.
fn most_idle_bytes(gpu: &Observations, is_desktop: bool) -> u64 {
    if gpu.memory.is_the_hosts || reading!(&gpu.nvml, c2c) == Ok(true) {
        // The system caches files there.
        u64::MAX
    } else if is_desktop || reading!(&gpu.nvml, vgpu) == Ok(true) {
        gpu.memory.bytes as u64 / 2
    } else if gpu.memory.is_partitioned {
        LITTLE_BYTES_OF_MIG
    } else {
        LITTLE_BYTES
    }
}
