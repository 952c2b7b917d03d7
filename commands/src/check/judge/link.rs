//! Judges a GPU's links: to the host, and to other GPUs.

use super::health::{judged, reading};
use super::rules::*;
use super::sensors::why_no_sample;
use super::speed::{
    LINK_SHARE_OF_PEERS, NO_PEER, STOPPED_SHORT, against, has_sound_timer, low_floor, telling,
};
use super::twins::{is_on_desktop_board, name, twins};
use crate::check::finding::{Action, Finding, Rule};
use crate::check::floor::Floor;
use crate::check::supervisor::Observations;
use crate::shared::nvml::{Sample, UNREPORTED};
use vecadd_arrays::Exit;
use vecadd_arrays::measure::{median, there_and_back};
use vecadd_arrays::units::rounded;

/// NVML's most lanes are often the card's, and not the slot's. By design, a GDDR card may get this many,
/// and a card on a desktop board that many.
const LEAST_LANES_OF_GDDR: u32 = 8;
const LEAST_LANES_OF_A_DESKTOP: u32 = 4;
/// A sound link carries 70% or more, and about half of that where two GPUs share it.
const LEAST_SHARE_OF_NEGOTIATED: f64 = 0.25;
/// Generation and lanes: what NVLink-C2C takes the place of, and what a link of unknown kind is held to.
const IN_PLACE_OF_C2C: (u32, u32) = (5, 16);
const SLOWEST_SOUND_LINK: (u32, u32) = (3, 8);
/// The bridges between two H100 cards join this many of their 18 links.
const BRIDGED_H100_NVLINKS: u32 = 12;

pub fn judge(gpu: &Observations, all: &[Observations], floor: Option<Floor>) -> Vec<Finding> {
    let is_desktop = is_on_desktop_board(gpu, all);
    // On a desktop board, a twin is a mark only if it has the same kind of slot.
    let twins = twins(gpu, all)
        .filter(|twin| !is_desktop || (slot(twin).is_some() && slot(twin) == slot(gpu)));
    let best = |of: fn(&Observations) -> Result<u32, &str>| {
        twins.clone().filter_map(|twin| of(twin).ok()).max()
    };
    let due_lanes = at_least(due_lanes(gpu, is_desktop), best(lanes));
    let due_generation = at_least(reading!(&gpu.nvml, max_pcie_generation), best(generation));
    let mut findings = vec![
        judged(LINK_WIDTH, lanes(gpu).and_then(|now| Ok((now, due_lanes?))), |rule, (now, due)| {
            let fact = format!("under load, its link has {now} lanes, and should have {due}");
            rule.at_least(now.into(), due.into(), fact)
        }),
        judged(
            LINK_GENERATION,
            generation(gpu).and_then(|now| Ok((now, due_generation?))),
            |rule, (now, due)| {
                let fact = format!("under load, its link runs at PCIe generation {now} of {due}");
                rule.at_least(now.into(), due.into(), fact)
            },
        ),
        nvlinks(gpu, best(|twin| reading!(&twin.nvml, nvlinks_up)).filter(|_| !is_desktop)),
    ];

    let peak = |slot: Option<(u32, u32)>| {
        pcie_gb_per_s(if is_on_c2c(gpu) {
            IN_PLACE_OF_C2C
        } else {
            slot.filter(|_| !gpu.memory.is_the_hosts)?
        })
    };
    let negotiated = peak(slot(gpu)).or(pcie_gb_per_s(SLOWEST_SOUND_LINK));
    let speed = slower_way(gpu).ok_or(gpu.pinning_failure.as_deref().unwrap_or(STOPPED_SHORT));
    let telling_speed = speed.and_then(|speed| telling(gpu, Some(speed)));
    findings.push(judged(LINK_SPEED, telling_speed, |rule, speed| {
        let least = negotiated.unwrap_or_default() * LEAST_SHARE_OF_NEGOTIATED;
        let fact = format!(
            "its link carries {} GB/s the slower way, and a sound one of its kind well over {}",
            rounded(speed),
            rounded(least)
        );
        rule.at_least(speed, least, fact)
    }));
    // The figure is noisy, so the mark is the middle one.
    let theirs = Vec::from_iter(twins.filter_map(believable_speed));
    let theirs = (!theirs.is_empty()).then(|| median(&theirs)).ok_or(NO_PEER);
    findings.push(judged(
        LINK_BEHIND_PEERS,
        telling_speed.and_then(|speed| Ok((both_ways(gpu).unwrap_or(speed), theirs?))),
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
        let due = peak(due_generation.ok().zip(due_lanes.ok()));
        findings.push(against_floor(gpu, speed, floor.gb_per_s(due)));
        findings.extend(low_floor("--min-link", floor, Some(1.0)));
    }
    findings
}

/// What a card should have, which is no less than its best twin has.
fn at_least(own: Result<u32, &str>, of_twins: Option<u32>) -> Result<u32, &str> {
    own.map(|own| own.max(of_twins.unwrap_or(0))).or_else(|reason| of_twins.ok_or(reason))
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

fn generation(gpu: &Observations) -> Result<u32, &str> {
    sampled(gpu, |sample| sample.pcie_generation)
}

fn slot(gpu: &Observations) -> Option<(u32, u32)> {
    generation(gpu).ok().zip(lanes(gpu).ok())
}

/// The lanes that it has if it is sound, which are no fewer than it began with.
fn due_lanes(gpu: &Observations, is_desktop: bool) -> Result<u32, &str> {
    let most = reading!(&gpu.nvml, max_pcie_width)?;
    let least = match gpu.memory.is_hbm() {
        _ if is_desktop => LEAST_LANES_OF_A_DESKTOP,
        true => most,
        false => LEAST_LANES_OF_GDDR,
    };
    Ok(sampled(gpu, |sample| sample.pcie_width).unwrap_or(0).max(least).min(most))
}

fn slower_way(gpu: &Observations) -> Option<f64> {
    gpu.figures.link.map(|link| link.upload_gb_per_s.min(link.download_gb_per_s))
}

fn both_ways(gpu: &Observations) -> Option<f64> {
    gpu.figures.link.map(|link| there_and_back(link.upload_gb_per_s, link.download_gb_per_s))
}

fn believable_speed(gpu: &Observations) -> Option<f64> {
    both_ways(gpu).filter(|&speed| has_sound_timer(gpu) && speed <= most_link_gb_per_s(slot(gpu)))
}

/// No true speed is higher, on a link of this generation and these lanes.
pub fn most_link_gb_per_s(slot: Option<(u32, u32)>) -> f64 {
    slot.and_then(pcie_gb_per_s).unwrap_or(f64::MAX)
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

fn nvlinks(gpu: &Observations, of_twins: Option<u32>) -> Finding {
    let is_bridged_h100 = ["H100 PCIe", "H100 NVL"].iter().any(|model| name(gpu).contains(model));
    let of_twins = of_twins.unwrap_or(0);
    let links = match reading!(&gpu.nvml, nvlinks)
        .and_then(|all| Ok((reading!(&gpu.nvml, nvlinks_up)?, all)))
    {
        Err(UNREPORTED) if of_twins > 0 => Ok((0, 0)),
        links => links,
    };
    judged(NVLINKS_DOWN, links, |rule, (up, all)| {
        let own = match up {
            0 => 0,
            _ if is_bridged_h100 => all.min(BRIDGED_H100_NVLINKS),
            _ => all,
        };
        match own.max(of_twins) {
            0 => rule.skipped("no NVLink is up, as on a card with no bridge"),
            due => {
                let twin = if of_twins > up {
                    format!(", and {of_twins} of a twin's")
                } else {
                    String::new()
                };
                rule.at_least(
                    up.into(),
                    due.into(),
                    format!("{up} of its {all} NVLinks are up{twin}"),
                )
            }
        }
    })
}
