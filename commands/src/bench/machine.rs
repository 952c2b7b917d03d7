//! What the figures were measured on, and whether the GPU was being held back.

use crate::shared::nvml::{self, Card, Sample, Slowdown};
use crate::shared::{Driver, Identity};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};
use vecadd_host::Gpu;
use vecadd_host::base::thread_count;
use vecadd_host::probe::{info_of, instruction_set};

/// A question to the management library can take as long as a sample.
const POLLING_PERIOD: Duration = Duration::from_millis(100);

#[derive(Clone, Serialize, Deserialize)]
pub struct Machine {
    pub gpu: Option<Identity>,
    pub driver: Option<Driver>,
    pub cpu: Processor,
    pub gpu_state: Option<GpuState>,
    /// vecadd's version. A document's own `version` is that of whichever wrote it last.
    pub measured_by: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Processor {
    pub name: String,
    pub threads: Option<usize>,
    pub instruction_set: Option<String>,
    #[serde(default = "any_processor")]
    pub loop_instruction_set: String,
}

fn any_processor() -> String {
    "baseline".into()
}

impl Machine {
    pub fn describe(gpu: Option<&Gpu>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.map(|gpu| info_of(gpu).into()),
            driver: gpu.map(|_| Driver::describe()).transpose()?,
            cpu: Processor {
                name: vecadd_platform::processor::name().unwrap_or(std::env::consts::ARCH.into()),
                threads: Some(thread_count()),
                instruction_set: Some(instruction_set().into()),
                loop_instruction_set: instruction_set().into(),
            },
            gpu_state: None,
            measured_by: Some(env!("CARGO_PKG_VERSION").into()),
        })
    }
}

impl std::fmt::Display for Processor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        self.threads.iter().try_for_each(|threads| write!(f, ", {threads} threads"))
    }
}

/// The GPU's settings during a run. All but `ecc` need NVIDIA's management library.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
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
    next_poll: Instant,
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
        Self { card, settings, worst: Sample::default(), next_poll: Instant::now() }
    }

    pub fn poll(&mut self) {
        if let Some(card) = self.card.as_ref().filter(|_| Instant::now() >= self.next_poll) {
            self.next_poll = Instant::now() + POLLING_PERIOD;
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
