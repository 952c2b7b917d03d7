//! Judges the memory's speed: against the user's floor, the other GPUs, and the card's kind.

use super::health::{judged, reading};
use super::rules::*;
use super::twins::twins;
use crate::check::figures::Memory;
use crate::check::finding::{Finding, Rule};
use crate::check::floor::Floor;
use crate::check::supervisor::Observations;
use vecadd_arrays::units::rounded;

pub(super) const STOPPED_SHORT: &str = "the tests stopped short";
pub(super) const NO_PEER: &str = "no other GPU of its model was measured";
pub const MEMORY_SHARE_OF_PEERS: f64 = 0.95;
pub const LINK_SHARE_OF_PEERS: f64 = 2.0 / 3.0;
/// An overclocked memory may run a little over the peak that the driver gives.
pub const MOST_PERCENT_OF_PEAK: f64 = 120.0;

pub fn of_memory(gpu: &Observations, all: &[Observations], floor: Option<Floor>) -> Vec<Finding> {
    let speed = gpu.figures.kernel_gb_per_s.ok_or(STOPPED_SHORT);
    let peak = gpu.identity.as_ref().and_then(|identity| identity.peak_gb_per_s);
    let telling_speed = telling(gpu, speed.ok());
    let percent = telling_speed.and_then(|_| match gpu.figures.percent_of_peak {
        _ if gpu.memory.is_partitioned => {
            Err("a MIG instance's share of the memory's speed is not known")
        }
        percent => percent.ok_or("its memory's peak is not known"),
    });
    // The figure is steady, so the fastest is a fair mark, and several slow cards cannot hide each other.
    let fastest_peer = twins(gpu, all)
        .filter(|twin| memory_of(twin) == memory_of(gpu) && has_sound_timer(twin))
        .filter_map(|twin| twin.figures.kernel_gb_per_s)
        .reduce(f64::max);
    let mut findings = vec![
        judged(MEMORY_SPEED, percent, |rule, percent| {
            let (kind, least) = least_percent_of_peak(gpu.memory);
            rule.at_least(percent, least, format!("its memory gives {percent:.0}% of its peak, and sound {kind} gives well over {least}%"))
        }),
        judged(
            MEMORY_BEHIND_PEERS,
            telling_speed.and_then(|speed| Ok((speed, fastest_peer.ok_or(NO_PEER)?))),
            |rule, (speed, theirs)| {
                let fact = format!(
                    "its memory gives {} GB/s, and the fastest other of its model {}",
                    rounded(speed),
                    rounded(theirs)
                );
                rule.at_least(speed, theirs * MEMORY_SHARE_OF_PEERS, fact)
            },
        ),
    ];
    let impossible = gpu.figures.percent_of_peak.filter(|&percent| percent > MOST_PERCENT_OF_PEAK);
    findings.extend(impossible.map(|percent| {
        let fact = format!("its memory seems to give {percent:.0}% of its peak");
        IMPOSSIBLE_SPEED.at_most(percent, MOST_PERCENT_OF_PEAK, fact)
    }));
    if let Some(floor) = floor {
        let against_floor =
            speed.and_then(|speed| Ok((speed, gpu.figures.floor_gb_per_s.ok_or(STOPPED_SHORT)?)));
        findings.push(judged(
            MEMORY_FLOOR,
            against_floor,
            |rule, (speed, floor)| match impossible {
                Some(_) => rule.broken_if(true, "a speed that is impossible meets no floor"),
                None => against(rule, "its memory", speed, floor),
            },
        ));
        findings.extend(low_floor(
            "--min-bandwidth",
            floor,
            peak.or(speed.ok()).map(|most| most / 3.0),
        ));
    }
    findings
}

/// A speed over the peak is a broken timer's, and must not condemn the other GPUs.
pub(super) fn has_sound_timer(gpu: &Observations) -> bool {
    gpu.figures.percent_of_peak.is_none_or(|percent| percent <= 100.0)
}

/// A speed, if it says anything of the card's health.
pub(super) fn telling<T>(gpu: &Observations, speed: Option<T>) -> Result<T, &str> {
    match reading!(&gpu.nvml, vgpu) {
        Ok(true) => Err("a vGPU has only a share of the card's time"),
        _ => speed.ok_or(STOPPED_SHORT),
    }
}

/// Cards of one name may differ in their memory's bus and clock, and in whether ECC is on.
fn memory_of(gpu: &Observations) -> (Option<f64>, u32, bool) {
    let peak = gpu.identity.as_ref().and_then(|identity| identity.peak_gb_per_s);
    (peak, gpu.memory.bus_bits, gpu.memory.has_ecc)
}

/// About three quarters of what a sound card of the kind gives. ECC costs GDDR up to a fifth of its speed.
fn least_percent_of_peak(memory: Memory) -> (&'static str, f64) {
    match memory {
        _ if memory.is_hbm() => ("HBM", 65.0),
        _ if memory.has_ecc => ("GDDR with ECC", 50.0),
        _ => ("GDDR", 60.0),
    }
}

pub(super) fn against(rule: Rule, part: &str, speed: f64, floor: f64) -> Finding {
    let side = if speed < floor { "is below" } else { "meets" };
    rule.at_least(
        speed,
        floor,
        format!("{part}'s {} GB/s {side} the floor of {} GB/s", rounded(speed), rounded(floor)),
    )
}

/// A floor that could be a percentage or a fraction, and that as GB/s is under `least`, was meant as one.
pub(super) fn low_floor(flag: &str, floor: Floor, least: Option<f64>) -> Option<Finding> {
    let (value, limit, unit) = match floor {
        Floor::GbPerS(value) => (value, least?.min(100.0), " GB/s"),
        Floor::PercentOfPeak(value) => (value, 1.0, "%"),
    };
    let fact = format!("{flag} is {value}{unit}, which a very sick GPU would pass");
    (value < limit).then(|| LOW_FLOOR.at_least(value, limit, fact))
}
