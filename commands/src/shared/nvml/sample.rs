//! What changes from moment to moment.

use super::card::{Card, watts};
use super::raw;
use nvml_wrapper::enum_wrappers::device::{Clock, TemperatureSensor};
use nvml_wrapper::error::NvmlError;
use nvml_wrapper_sys::bindings::*;
use serde::{Deserialize, Serialize};

/// Why a card holds its clocks down. Being idle, and a user's own clock setting, are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slowdown {
    /// Most healthy cards reach it under load.
    PowerCap,
    Thermal,
    /// The power supply has told the card to halve its clocks.
    PowerBrake,
    /// The hardware has slowed it, and names no cause. A change of clock can show as this for a moment.
    Hardware,
}

impl Slowdown {
    fn all_in(reasons: u64) -> Vec<Self> {
        let has = |bits: u32| reasons & u64::from(bits) != 0;
        let (heat, brake) = (
            nvmlClocksThrottleReasonHwThermalSlowdown,
            nvmlClocksThrottleReasonHwPowerBrakeSlowdown,
        );
        [
            has(nvmlClocksEventReasonSwPowerCap).then_some(Self::PowerCap),
            has(nvmlClocksEventReasonSwThermalSlowdown | heat).then_some(Self::Thermal),
            has(brake).then_some(Self::PowerBrake),
            // The hardware's own heat limit and the power brake both set this bit too.
            (has(nvmlClocksThrottleReasonHwSlowdown) && !has(heat | brake))
                .then_some(Self::Hardware),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::PowerCap => "its power limit",
            Self::Thermal => "heat",
            Self::PowerBrake => "its power supply",
            Self::Hardware => "a hardware slowdown",
        }
    }
}

/// A value is `None` where NVML cannot say.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    pub temperature_celsius: Option<u32>,
    pub power_watts: Option<f64>,
    pub sm_clock_mhz: Option<u32>,
    pub memory_clock_mhz: Option<u32>,
    pub busy_percent: Option<u32>,
    pub slowdowns: Option<Vec<Slowdown>>,
    pub pcie_generation: Option<u32>,
    pub pcie_width: Option<u32>,
}

impl Sample {
    /// `on_error` is shown each failure, since any may say that the card is lost.
    pub fn of(Card { device, .. }: &Card, mut on_error: impl FnMut(&NvmlError)) -> Self {
        let reasons = raw::clock_reasons(device).inspect_err(&mut on_error);
        let mut known = |reading: Result<u32, NvmlError>| reading.inspect_err(&mut on_error).ok();
        Self {
            temperature_celsius: known(device.temperature(TemperatureSensor::Gpu)),
            power_watts: known(device.power_usage()).map(watts),
            sm_clock_mhz: known(device.clock_info(Clock::SM)),
            memory_clock_mhz: known(device.clock_info(Clock::Memory)),
            busy_percent: known(device.utilization_rates().map(|rates| rates.gpu)),
            slowdowns: reasons.ok().map(Slowdown::all_in),
            pcie_generation: known(device.current_pcie_link_gen()),
            pcie_width: known(device.current_pcie_link_width()),
        }
    }

    /// One sample that stands for several: the worst of each value, and the mean of how busy it was.
    pub fn summary(samples: &[Self]) -> Self {
        let all = |value: fn(&Self) -> Option<u32>| samples.iter().filter_map(value);
        let busy = all(|sample| sample.busy_percent);
        let slowdowns = samples.iter().filter_map(|sample| sample.slowdowns.clone());
        Self {
            temperature_celsius: all(|sample| sample.temperature_celsius).max(),
            power_watts: samples.iter().filter_map(|sample| sample.power_watts).reduce(f64::max),
            sm_clock_mhz: all(|sample| sample.sm_clock_mhz).min(),
            memory_clock_mhz: all(|sample| sample.memory_clock_mhz).min(),
            busy_percent: busy.clone().sum::<u32>().checked_div(busy.count() as u32),
            slowdowns: slowdowns.reduce(|mut seen, more| {
                seen.extend(more);
                seen.sort();
                seen.dedup();
                seen
            }),
            pcie_generation: all(|sample| sample.pcie_generation).min(),
            pcie_width: all(|sample| sample.pcie_width).min(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Slowdown::{self, *};

    #[test]
    fn an_idle_gpu_is_not_a_throttled_one() {
        assert_eq!(Slowdown::all_in(0x01 | 0x02 | 0x100), []);
        assert_eq!(Slowdown::all_in(0x01 | 0x08 | 0x40), [Thermal]);
        assert_eq!(Slowdown::all_in(0x04 | 0x08 | 0x20), [PowerCap, Thermal, Hardware]);
        assert_eq!(Slowdown::all_in(0x08 | 0x80), [PowerBrake]);
    }
}
