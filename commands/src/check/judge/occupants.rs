//! Judges whether other work was on the GPU at the start.

use super::health::{judged, reading};
use super::rules::OTHER_PROCESSES;
use crate::check::finding::Finding;
use crate::check::supervisor::Observations;
use crate::shared::units::bytes;

/// An idle card or MIG instance uses less than this, and a CUDA context takes more.
const MOST_IDLE_BYTES: u64 = 96 << 20;

pub fn judge(gpu: &Observations) -> Finding {
    judged(OTHER_PROCESSES, reading!(&gpu.nvml, other_processes), |rule, ids| {
        if !ids.is_empty() {
            return rule.at_most(
                ids.len() as f64,
                0.0,
                format!("other processes compute on it: {ids:?}"),
            );
        }
        // NVML hides other containers' processes, but not their memory.
        let Ok(used) = reading!(&gpu.nvml, used_memory_bytes) else {
            return rule
                .skipped("NVML does not say how much memory is in use, and may hide processes");
        };
        let in_use = format!("{} of its memory is in use", bytes(used.into()));
        let may_be_the_desktops =
            reading!(&gpu.nvml, desktop) == Ok(true) && used <= gpu.memory.bytes as u64 / 2;
        if used <= MOST_IDLE_BYTES {
            rule.at_most(0.0, 0.0, "no other process computes on it")
        } else if may_be_the_desktops {
            rule.skipped(&format!("{in_use}, which may be the desktop's"))
        } else if gpu.memory.is_the_hosts || reading!(&gpu.nvml, c2c) == Ok(true) {
            rule.skipped(&format!("{in_use}, which may be the system's cache of files"))
        } else {
            rule.at_most(
                1.0,
                0.0,
                format!("{in_use}, though NVML lists no process that only computes"),
            )
        }
    })
}
