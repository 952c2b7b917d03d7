//! Judges the samples that were taken under load. An idle card's clocks mean nothing.

use super::health::{judged, reading};
use super::rules::{HARDWARE_SLOWDOWN, LOW_CLOCK, THERMAL_SLOWDOWN};
use super::speed::STOPPED_SHORT;
use crate::check::finding::Finding;
use crate::check::supervisor::Observations;
use crate::shared::nvml::{Slowdown, UNREPORTED};

/// A T4 at its power cap may fall to its base clock, which is 37% of its highest.
const LEAST_SHARE_OF_CLOCK: f64 = 1.0 / 3.0;

pub(super) fn why_no_sample(gpu: &Observations) -> &str {
    if gpu.nvml.after.is_none() { &gpu.nvml.gap } else { STOPPED_SHORT }
}

pub fn judge(gpu: &Observations) -> [Finding; 3] {
    let no_sample = why_no_sample(gpu);
    let in_soak = gpu.timeline.iter().map(|period| &period.sensors);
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
    let clocks = (gpu.under_memory_load.as_ref().ok_or(no_sample)).and_then(|sample| {
        Ok((sample.sm_clock_mhz.ok_or(UNREPORTED)?, reading!(&gpu.nvml, max_sm_clock_mhz)?))
    });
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
        judged(LOW_CLOCK, clocks, |rule, (now, most)| {
            let fact = format!("under load, it runs at {now} of {most} MHz");
            rule.at_least(now.into(), (f64::from(most) * LEAST_SHARE_OF_CLOCK).round(), fact)
        }),
    ]
}
