//! What the figures were measured on, and whether the GPU was being held back.

use super::saved::{Hardware, Part};
use crate::identity::{Driver, Identity, management_library};
use anyhow::Result;
use nvml_wrapper::Device;
use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::Clock;
use serde::Serialize;
use vecadd_host::Gpu;
use vecadd_host::internal::{info_of, instruction_set, thread_count};

#[derive(Serialize)]
pub struct Machine {
    pub gpu: Option<Identity>,
    pub driver: Option<Driver>,
    pub cpu: Processor,
}

#[derive(Serialize)]
pub struct Processor {
    pub name: String,
    pub threads: usize,
    pub instruction_set: &'static str,
}

impl Machine {
    pub fn describe(gpu: Option<&Gpu>) -> Result<Self> {
        let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let name =
            processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        Ok(Self {
            gpu: gpu.map(|gpu| info_of(gpu).into()),
            driver: gpu.map(|_| Driver::describe()).transpose()?,
            cpu: Processor {
                name: name.map_or(std::env::consts::ARCH, |(_, name)| name).into(),
                threads: thread_count(),
                instruction_set: instruction_set(),
            },
        })
    }

    pub fn hardware(&self) -> Hardware {
        let gpu = |gpu: &Identity| Part {
            name: gpu.name.clone(),
            threads: None,
            peak_gb_per_s: gpu.peak_gb_per_s,
        };
        let cpu = Part {
            name: self.cpu.name.clone(),
            threads: Some(self.cpu.threads),
            peak_gb_per_s: None,
        };
        Hardware { gpu: self.gpu.as_ref().map(gpu), cpu }
    }
}

/// The GPU's settings during a run. All but `ecc` need NVIDIA's management library.
#[derive(Clone, Default, Serialize)]
pub struct GpuState {
    pub ecc: bool,
    /// The lowest that was seen just after the tuned kernel ran, as for the memory.
    pub sm_clock_mhz: Option<u32>,
    pub max_sm_clock_mhz: Option<u32>,
    pub memory_clock_mhz: Option<u32>,
    pub max_memory_clock_mhz: Option<u32>,
    pub power_limit_watts: Option<f64>,
}

/// Asks the management library, where there is one, how fast the clocks run and why.
pub struct Watch {
    device: Option<Device<'static>>,
    state: Option<GpuState>,
    seen: ThrottleReasons,
}

impl Watch {
    pub fn new(gpu: Option<&Gpu>) -> Self {
        let info = gpu.map(info_of);
        let device =
            info.and_then(|gpu| management_library()?.device_by_uuid(gpu.uuid.as_str()).ok());
        let most = |clock| device.as_ref()?.max_clock_info(clock).ok();
        let milliwatts = device.as_ref().and_then(|device| device.enforced_power_limit().ok());
        let state = info.map(|gpu| GpuState {
            ecc: gpu.has_ecc,
            max_sm_clock_mhz: most(Clock::SM),
            max_memory_clock_mhz: most(Clock::Memory),
            power_limit_watts: milliwatts.map(|milliwatts| f64::from(milliwatts) / 1e3),
            ..GpuState::default()
        });
        Self { device, state, seen: ThrottleReasons::empty() }
    }

    pub fn poll(&mut self) {
        let (Some(device), Some(state)) = (&self.device, &mut self.state) else { return };
        self.seen |= device.current_throttle_reasons().unwrap_or(ThrottleReasons::empty());
        for (lowest, clock) in
            [(&mut state.sm_clock_mhz, Clock::SM), (&mut state.memory_clock_mhz, Clock::Memory)]
        {
            *lowest = lowest.iter().copied().chain(device.clock_info(clock).ok()).min();
        }
    }

    pub fn state(&self) -> Option<GpuState> {
        self.state.clone()
    }

    pub fn throttled_by(&self) -> Vec<&'static str> {
        let named = [
            (
                ThrottleReasons::SW_POWER_CAP | ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN,
                "its power limit",
            ),
            (ThrottleReasons::SW_THERMAL_SLOWDOWN | ThrottleReasons::HW_THERMAL_SLOWDOWN, "heat"),
            (ThrottleReasons::HW_SLOWDOWN, "a hardware slowdown"),
        ];
        named
            .into_iter()
            .filter(|(flags, _)| self.seen.intersects(*flags))
            .map(|(_, name)| name)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_gpu_is_not_a_throttled_one() {
        let reasons = |seen| Watch { device: None, state: None, seen }.throttled_by();
        assert!(reasons(ThrottleReasons::GPU_IDLE).is_empty());
        assert_eq!(
            reasons(ThrottleReasons::GPU_IDLE | ThrottleReasons::HW_THERMAL_SLOWDOWN),
            ["heat"]
        );
    }
}
