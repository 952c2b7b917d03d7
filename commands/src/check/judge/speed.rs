//! Judges the memory's and the link's speed: against the user's floors, the other GPUs, and the card's kind.

use super::health::judged;
use super::rules::*;
use crate::check::figures::Memory;
use crate::check::finding::{Action, Finding, Rule};
use crate::check::floor::Floor;
use crate::check::supervisor::Observations;
use crate::shared::Exit;
use crate::shared::measure::median;
use crate::shared::units::rounded;

pub(super) const STOPPED_SHORT: &str = "the tests stopped short";
const NO_PEER: &str = "no other GPU of its model was measured";
const MEMORY_SHARE_OF_PEERS: f64 = 0.95;
const LINK_SHARE_OF_PEERS: f64 = 2.0 / 3.0;
/// Only HBM has a bus this wide.
const HBM_BUS_BITS: u32 = 1024;

pub fn of_memory(gpu: &Observations, all: &[Observations], floor: Option<Floor>) -> Vec<Finding> {
    let speed = gpu.figures.kernel_gb_per_s.ok_or(STOPPED_SHORT);
    let peak = gpu.identity.as_ref().and_then(|identity| identity.peak_gb_per_s);
    let percent = speed.and_then(|_| match gpu.figures.percent_of_peak {
        _ if gpu.memory.is_partitioned => {
            Err("a MIG instance's share of the memory's speed is not known")
        }
        percent => percent.ok_or("its memory's peak is not known"),
    });
    // The figure is steady, so the fastest is a fair mark, and several slow cards cannot hide each other.
    let fastest_peer = peers(gpu, all, believable_speed).into_iter().reduce(f64::max);
    let mut findings = vec![
        judged(MEMORY_SPEED, percent, |rule, percent| {
            let (kind, least) = least_percent_of_peak(gpu.memory);
            rule.at_least(percent, least, format!("its memory gives {percent:.0}% of its peak, and sound {kind} gives well over {least}%"))
        }),
        judged(
            MEMORY_BEHIND_PEERS,
            speed.and_then(|speed| Ok((speed, fastest_peer.ok_or(NO_PEER)?))),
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
    if let Some(floor) = floor {
        let against_floor =
            speed.and_then(|speed| Ok((speed, gpu.figures.floor_gb_per_s.ok_or(STOPPED_SHORT)?)));
        findings.push(judged(MEMORY_FLOOR, against_floor, |rule, (speed, floor)| {
            against(rule, "its memory", speed, floor)
        }));
        findings.extend(low_floor(
            "--min-bandwidth",
            floor,
            peak.or(speed.ok()).map(|most| most / 3.0),
        ));
    }
    findings
}

/// A speed over the peak is a broken timer's, and must not condemn the other GPUs.
fn believable_speed(gpu: &Observations) -> Option<f64> {
    gpu.figures
        .kernel_gb_per_s
        .filter(|_| gpu.figures.percent_of_peak.is_none_or(|percent| percent <= 100.0))
}

/// About three quarters of what a sound card of the kind gives. ECC costs GDDR up to a fifth of its speed.
fn least_percent_of_peak(memory: Memory) -> (&'static str, f64) {
    match memory {
        _ if memory.bus_bits >= HBM_BUS_BITS => ("HBM", 65.0),
        _ if memory.has_ecc => ("GDDR with ECC", 50.0),
        _ => ("GDDR", 60.0),
    }
}

pub fn of_link(gpu: &Observations, all: &[Observations], floor: Option<Floor>) -> Vec<Finding> {
    let slower_way = |gpu: &Observations| {
        gpu.figures.link.map(|link| link.upload_gb_per_s.min(link.download_gb_per_s))
    };
    let speed = slower_way(gpu).ok_or(gpu.pinning_failure.as_deref().unwrap_or(STOPPED_SHORT));
    // The figure is noisy, so the mark is the middle one.
    let typical_peer = Some(peers(gpu, all, slower_way))
        .filter(|speeds| !speeds.is_empty())
        .map(|speeds| median(&speeds));
    let mut findings = vec![
        judged(LINK_SPEED, speed, |rule, speed| Finding {
            value: Some(speed),
            ..rule.broken_if(
                false,
                format!("its link carries {} GB/s the slower way", rounded(speed)),
            )
        }),
        judged(
            LINK_BEHIND_PEERS,
            speed.and_then(|speed| Ok((speed, typical_peer.ok_or(NO_PEER)?))),
            |rule, (speed, theirs)| {
                let fact = format!(
                    "its link carries {} GB/s, and the others of its model {}",
                    rounded(speed),
                    rounded(theirs)
                );
                rule.at_least(speed, theirs * LINK_SHARE_OF_PEERS, fact)
            },
        ),
    ];
    if let Some(floor) = floor {
        // A floor that was asked for and cannot be judged must not pass.
        let unjudged = |exit, advice, fact: &str| {
            Rule { exit, advice, action: Action::Configure, ..LINK_FLOOR }.broken_if(true, fact)
        };
        findings.push(match (speed, floor.gb_per_s(link_peak(gpu))) {
            (Ok(speed), Some(floor)) => against(LINK_FLOOR, "its link", speed, floor),
            (Ok(_), None) => unjudged(
                Exit::BadInput,
                "give --min-link in GB/s",
                "NVML does not say what its link should carry",
            ),
            (Err(reason), _) if gpu.error.is_some() => LINK_FLOOR.skipped(reason),
            (Err(reason), _) => {
                unjudged(Exit::Failed, "let the job pin memory, or leave --min-link out", reason)
            }
        });
        findings.extend(low_floor("--min-link", floor, Some(1.0)));
    }
    findings
}

/// What the link's signalling carries in one direction, at its highest generation and width.
fn link_peak(gpu: &Observations) -> Option<f64> {
    let health = gpu.nvml.latest().filter(|_| !gpu.memory.is_the_hosts)?;
    let each_lane = match health.max_pcie_generation? {
        0 => return None,
        generation @ (1 | 2) => 0.25 * f64::from(generation),
        // From 8 GT/s on, each generation doubles, and 128 of every 130 bits are data.
        generation => 2f64.powf(f64::from(generation) - 3.0) * 128.0 / 130.0,
    };
    Some(each_lane * f64::from(health.max_pcie_width?)).filter(|&peak| peak > 0.0)
}

fn peers(
    gpu: &Observations,
    all: &[Observations],
    speed: impl Fn(&Observations) -> Option<f64>,
) -> Vec<f64> {
    let model = |gpu: &Observations| gpu.identity.as_ref().map(|identity| identity.name.clone());
    all.iter()
        .filter(|peer| peer.ordinal != gpu.ordinal && model(peer) == model(gpu))
        .filter_map(speed)
        .collect()
}

fn against(rule: Rule, part: &str, speed: f64, floor: f64) -> Finding {
    let side = if speed < floor { "is below" } else { "meets" };
    rule.at_least(
        speed,
        floor,
        format!("{part}'s {} GB/s {side} the floor of {} GB/s", rounded(speed), rounded(floor)),
    )
}

/// A floor that could be a percentage or a fraction, and that as GB/s is under `least`, was meant as one.
fn low_floor(flag: &str, floor: Floor, least: Option<f64>) -> Option<Finding> {
    let (value, limit, unit) = match floor {
        Floor::GbPerS(value) => (value, least?.min(100.0), " GB/s"),
        Floor::PercentOfPeak(value) => (value, 1.0, "%"),
    };
    let fact = format!("{flag} is {value}{unit}, which a very sick GPU would pass");
    (value < limit).then(|| LOW_FLOOR.at_least(value, limit, fact))
}
