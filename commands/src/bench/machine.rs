//! What the figures were measured on, and whether the GPU was being held back.

use super::saved::{Hardware, Part};
use crate::shared::nvml::{self, Card, Sample, Slowdown};
use crate::shared::{Driver, Identity};
use anyhow::Result;
use serde::Serialize;
use vecadd_host::Gpu;
use vecadd_host::base::thread_count;
use vecadd_host::probe::{info_of, instruction_set};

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
        Ok(Self {
            gpu: gpu.map(|gpu| info_of(gpu).into()),
            driver: gpu.map(|_| Driver::describe()).transpose()?,
            cpu: Processor {
                name: vecadd_platform::processor::name().unwrap_or(std::env::consts::ARCH.into()),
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
    card: Option<Card>,
    settings: Option<GpuState>,
    worst: Sample,
}

impl Watch {
    pub fn new(gpu: Option<&Gpu>) -> Self {
        let info = gpu.map(info_of);
        let card = info
            .and_then(|gpu| Card::find(nvml::start_in_time()?, &gpu.uuid, &gpu.pci_address).ok());
        let [max_sm_clock_mhz, max_memory_clock_mhz] =
            card.as_ref().map_or([None; 2], Card::highest_clocks_mhz);
        let settings = info.map(|gpu| GpuState {
            ecc: gpu.has_ecc,
            max_sm_clock_mhz,
            max_memory_clock_mhz,
            power_limit_watts: card.as_ref().and_then(Card::power_limit_watts),
            ..GpuState::default()
        });
        Self { card, settings, worst: Sample::default() }
    }

    pub fn poll(&mut self) {
        if let Some(card) = &self.card {
            self.worst = Sample::summary(&[self.worst.clone(), Sample::of(card, |_| ())]);
        }
    }

    pub fn state(&self) -> Option<GpuState> {
        let Sample { sm_clock_mhz, memory_clock_mhz, .. } = self.worst;
        self.settings.clone().map(|settings| GpuState {
            sm_clock_mhz,
            memory_clock_mhz,
            ..settings
        })
    }

    pub fn throttled_by(&self) -> Vec<&'static str> {
        self.worst.slowdowns.iter().flatten().copied().map(Slowdown::cause).collect()
    }
}
