//! Judges the samples that were taken under load. An idle card's clocks and link mean nothing.

use super::health::{judged, read, reading};
use super::rules::{HARDWARE_SLOWDOWN, LINK_GENERATION, LINK_WIDTH, THERMAL_SLOWDOWN};
use super::speed::STOPPED_SHORT;
use crate::check::finding::Finding;
use crate::check::supervisor::Observations;
use crate::shared::nvml::{Sample, Slowdown, UNREPORTED};

pub fn judge(gpu: &Observations) -> [Finding; 4] {
    let no_sample = if gpu.nvml.after.is_none() { gpu.nvml.gap.as_str() } else { STOPPED_SHORT };
    let link = |value: fn(&Sample) -> Option<u32>| match gpu.memory.is_the_hosts {
        true => Err("an integrated GPU's data crosses no PCIe link"),
        false => value(gpu.under_link_load.as_ref().ok_or(no_sample)?).ok_or(UNREPORTED),
    };
    let in_soak = gpu.timeline.iter().map(|period| &period.sensors);
    // A link keeps its width whatever its load, so the soak's samples count too.
    let narrowest =
        |width| in_soak.clone().filter_map(|sample| sample.pcie_width).fold(width, u32::min);
    let width = link(|sample| sample.pcie_width)
        .map(narrowest)
        .and_then(|now| Ok((now, reading!(&gpu.nvml, max_pcie_width)?)));
    let generation = link(|sample| sample.pcie_generation)
        .and_then(|now| Ok((now, reading!(&gpu.nvml, max_pcie_generation)?)));

    let samples = gpu.under_memory_load.iter().chain(&gpu.under_link_load).chain(in_soak);
    let slowdowns: Vec<_> =
        samples.clone().filter_map(|sample| sample.slowdowns.as_ref()).collect();
    let times = |slowdown| match slowdowns.is_empty() {
        true => Err(if gpu.under_memory_load.is_some() { UNREPORTED } else { no_sample }),
        false => Ok(slowdowns.iter().filter(|seen| seen.contains(&slowdown)).count()),
    };
    // With no cause named, it may be only a change of clock, so once does not count.
    let by_hardware = times(Slowdown::PowerBrake)
        .and_then(|brake| Ok(brake > 0 || times(Slowdown::Hardware)? > 1));
    let hottest = samples.filter_map(|sample| sample.temperature_celsius).max();
    let for_heat = hottest.map_or(String::new(), |degrees| format!(", at up to {degrees} °C"));
    [
        judged(THERMAL_SLOWDOWN, times(Slowdown::Thermal), |rule, times| {
            rule.never(
                times > 0,
                &format!("it slowed down for heat{for_heat}"),
                &format!("it did not slow down for heat{for_heat}"),
            )
        }),
        judged(HARDWARE_SLOWDOWN, by_hardware, |rule, is_so| {
            rule.never(is_so, "its hardware cut its clocks", "its hardware did not cut its clocks")
        }),
        judged(LINK_WIDTH, width, |rule, (now, most)| {
            rule.at_least(
                now.into(),
                most.into(),
                format!("under load, its link has {now} of {most} lanes"),
            )
        }),
        judged(LINK_GENERATION, generation, |rule, (now, most)| {
            rule.at_least(
                now.into(),
                most.into(),
                format!("under load, its link runs at PCIe generation {now} of {most}"),
            )
        }),
    ]
}
