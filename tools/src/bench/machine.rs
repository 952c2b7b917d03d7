//! What the figures were measured on, and whether the GPU was being held back.

use crate::identity::{Driver, Identity, management_library};
use anyhow::Result;
use nvml_wrapper::Nvml;
use nvml_wrapper::bitmasks::device::ThrottleReasons;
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
}

/// Asks NVIDIA's management library, where there is one, why the clocks are down.
pub struct Throttle {
    /// The library, and the GPU's UUID.
    source: Option<(Nvml, String)>,
    seen: ThrottleReasons,
}

impl Throttle {
    pub fn watch(gpu: Option<&Gpu>) -> Self {
        let source = gpu.and_then(|gpu| Some((management_library()?, info_of(gpu).uuid.clone())));
        Self { source, seen: ThrottleReasons::empty() }
    }

    pub fn poll(&mut self) {
        if let Some((nvml, uuid)) = &self.source
            && let Ok(reasons) =
                nvml.device_by_uuid(uuid.as_str()).and_then(|gpu| gpu.current_throttle_reasons())
        {
            self.seen |= reasons;
        }
    }

    pub fn reasons(&self) -> Vec<&'static str> {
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
        let reasons = |seen| Throttle { source: None, seen }.reasons();
        assert!(reasons(ThrottleReasons::GPU_IDLE).is_empty());
        assert_eq!(
            reasons(ThrottleReasons::GPU_IDLE | ThrottleReasons::HW_THERMAL_SLOWDOWN),
            ["heat"]
        );
    }
}
