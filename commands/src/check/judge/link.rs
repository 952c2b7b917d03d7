//! Judges a GPU's links: to the host, and to other GPUs.

use super::health::{judged, reading};
use super::rules::*;
use super::sensors::why_no_sample;
use super::speed::{LINK_SHARE_OF_PEERS, NO_PEER, STOPPED_SHORT, against, low_floor};
use crate::check::finding::{Action, Finding, Rule};
use crate::check::floor::Floor;
use crate::check::supervisor::Observations;
use crate::shared::Exit;
use crate::shared::measure::{median, there_and_back};
use crate::shared::nvml::{Sample, UNREPORTED};
use crate::shared::units::rounded;

/// Clouds give their GDDR cards, such as the T4, the L4 and the L40S, this many lanes of 16 by design.
const LANES_IN_A_CLOUD: u32 = 8;
/// A sound link carries 70% or more, and about half of that where two GPUs share it.
const LEAST_SHARE_OF_NEGOTIATED: f64 = 0.25;
/// Generation and lanes: what NVLink-C2C takes the place of, and what a link of unknown kind is held to.
const IN_PLACE_OF_C2C: (u32, u32) = (5, 16);
const SLOWEST_SOUND_LINK: (u32, u32) = (3, 8);
/// The bridges between two H100 cards join this many of their 18 links.
const BRIDGED_H100_NVLINKS: u32 = 12;

pub fn judge(gpu: &Observations, all: &[Observations], floor: Option<Floor>) -> Vec<Finding> {
    // Cards of one name may sit in slots of different kinds.
    fn kind(gpu: &Observations) -> (Option<&str>, [Option<u32>; 2]) {
        let slot = [
            reading!(&gpu.nvml, max_pcie_generation).ok(),
            reading!(&gpu.nvml, max_pcie_width).ok(),
        ];
        (gpu.identity.as_ref().map(|identity| &identity.name[..]), slot)
    }
    let twins = all.iter().filter(|twin| twin.ordinal != gpu.ordinal && kind(twin) == kind(gpu));
    let due_lanes = due_lanes(gpu, twins.clone().filter_map(|twin| lanes(twin).ok()).max());
    let (generation, most_generation) =
        (sampled(gpu, |sample| sample.pcie_generation), reading!(&gpu.nvml, max_pcie_generation));
    let mut findings = vec![
        judged(LINK_WIDTH, lanes(gpu).and_then(|now| Ok((now, due_lanes?))), |rule, (now, due)| {
            let fact = format!("under load, its link has {now} lanes, and should have {due}");
            rule.at_least(now.into(), due.into(), fact)
        }),
        judged(
            LINK_GENERATION,
            generation.and_then(|now| Ok((now, most_generation?))),
            |rule, (now, most)| {
                let fact = format!("under load, its link runs at PCIe generation {now} of {most}");
                rule.at_least(now.into(), most.into(), fact)
            },
        ),
        nvlinks(gpu),
    ];

    let peak = |generation: Result<u32, &str>, lanes: Result<u32, &str>| match is_on_c2c(gpu) {
        true => pcie_gb_per_s(IN_PLACE_OF_C2C),
        false => {
            pcie_gb_per_s(generation.ok().zip(lanes.ok()).filter(|_| !gpu.memory.is_the_hosts)?)
        }
    };
    let negotiated = peak(generation, lanes(gpu)).or(pcie_gb_per_s(SLOWEST_SOUND_LINK));
    let speed = slower_way(gpu).ok_or(gpu.pinning_failure.as_deref().unwrap_or(STOPPED_SHORT));
    findings.push(judged(LINK_SPEED, speed, |rule, speed| {
        let least = negotiated.unwrap_or_default() * LEAST_SHARE_OF_NEGOTIATED;
        let fact = format!(
            "its link carries {} GB/s the slower way, and a sound one of its kind well over {}",
            rounded(speed),
            rounded(least)
        );
        rule.at_least(speed, least, fact)
    }));
    // The figure is noisy, so the mark is the middle one.
    let theirs = Vec::from_iter(twins.filter_map(both_ways));
    let theirs = (!theirs.is_empty()).then(|| median(&theirs)).ok_or(NO_PEER);
    findings.push(judged(
        LINK_BEHIND_PEERS,
        speed.and_then(|speed| Ok((both_ways(gpu).unwrap_or(speed), theirs?))),
        |rule, (speed, theirs)| {
            let fact = format!(
                "its link carries {} GB/s up and back down, and the others of its model {}",
                rounded(speed),
                rounded(theirs)
            );
            rule.at_least(speed, theirs * LINK_SHARE_OF_PEERS, fact)
        },
    ));
    if let Some(floor) = floor {
        findings.push(against_floor(gpu, speed, floor.gb_per_s(peak(most_generation, due_lanes))));
        findings.extend(low_floor("--min-link", floor, Some(1.0)));
    }
    findings
}

fn is_on_c2c(gpu: &Observations) -> bool {
    reading!(&gpu.nvml, c2c) == Ok(true)
}

/// A link slows down when it is idle, so it is read under load.
fn sampled(gpu: &Observations, value: fn(&Sample) -> Option<u32>) -> Result<u32, &str> {
    if gpu.memory.is_the_hosts {
        Err("an integrated GPU's data crosses no PCIe link")
    } else if is_on_c2c(gpu) {
        Err("its data crosses NVLink-C2C, and not PCIe")
    } else {
        value(gpu.under_link_load.as_ref().ok_or(why_no_sample(gpu))?).ok_or(UNREPORTED)
    }
}

/// A link keeps its width whatever its load, so the soak's samples count too.
fn lanes(gpu: &Observations) -> Result<u32, &str> {
    let in_soak = gpu.timeline.iter().filter_map(|period| period.sensors.pcie_width);
    sampled(gpu, |sample| sample.pcie_width).map(|lanes| in_soak.fold(lanes, u32::min))
}

/// The lanes that it has if it is sound.
fn due_lanes(gpu: &Observations, widest_twin: Option<u32>) -> Result<u32, &str> {
    let most = reading!(&gpu.nvml, max_pcie_width)?;
    if gpu.memory.is_hbm() || reading!(&gpu.nvml, virtual_machine) != Ok(true) {
        return Ok(most);
    }
    let seen = widest_twin.max(sampled(gpu, |sample| sample.pcie_width).ok());
    Ok(seen.unwrap_or(0).max(LANES_IN_A_CLOUD).min(most))
}

fn slower_way(gpu: &Observations) -> Option<f64> {
    gpu.figures.link.map(|link| link.upload_gb_per_s.min(link.download_gb_per_s))
}

fn both_ways(gpu: &Observations) -> Option<f64> {
    gpu.figures.link.map(|link| there_and_back(link.upload_gb_per_s, link.download_gb_per_s))
}

/// What the signalling carries in one direction.
fn pcie_gb_per_s((generation, lanes): (u32, u32)) -> Option<f64> {
    let each_lane = match generation {
        ..=2 => 0.25 * f64::from(generation),
        // From 8 GT/s on, each generation doubles, and 128 of every 130 bits are data.
        _ => 2f64.powf(f64::from(generation) - 3.0) * 128.0 / 130.0,
    };
    Some(each_lane * f64::from(lanes)).filter(|&peak| peak > 0.0)
}

/// A floor that was asked for and cannot be judged must not pass.
fn against_floor(gpu: &Observations, speed: Result<f64, &str>, floor: Option<f64>) -> Finding {
    let unjudged = |exit, advice, fact: &str| {
        Rule { exit, advice, action: Action::Configure, ..LINK_FLOOR }.broken_if(true, fact)
    };
    match (speed, floor) {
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
    }
}

fn nvlinks(gpu: &Observations) -> Finding {
    let name = gpu.identity.as_ref().map_or("", |identity| &identity.name);
    let is_bridged_h100 = ["H100 PCIe", "H100 NVL"].iter().any(|model| name.contains(model));
    let links =
        reading!(&gpu.nvml, nvlinks).and_then(|all| Ok((reading!(&gpu.nvml, nvlinks_up)?, all)));
    judged(NVLINKS_DOWN, links, |rule, (up, all)| {
        let due = if is_bridged_h100 { all.min(BRIDGED_H100_NVLINKS) } else { all };
        match up {
            0 => rule.skipped("no NVLink is up, as on a card with no bridge"),
            _ => rule.at_least(up.into(), due.into(), format!("{up} of its {all} NVLinks are up")),
        }
    })
}
