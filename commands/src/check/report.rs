//! What the gate found.

use super::figures::{Figures, Test};
use super::finding::Finding;
use super::judge::{Machine, Policy, judge_gpu};
use super::protocol::Settings;
use super::supervisor::Observations;
use crate::shared::nvml::{Health, Sample};
use crate::shared::{Driver, Identity};
use serde::{Serialize, Serializer};
use std::time::SystemTime;
use vecadd_arrays::{Exit, Name, Problem};

#[derive(Serialize)]
pub struct CheckReport {
    pub host: Name,
    /// When the check ended.
    #[serde(serialize_with = "as_text")]
    pub time: SystemTime,
    pub passed: bool,
    pub strict: bool,
    /// How the GPUs were chosen, unless all that the driver has were checked.
    pub only: Option<String>,
    /// Those that are about the machine, and not one GPU.
    pub findings: Vec<Finding>,
    pub driver: Option<Driver>,
    /// Why some or all of the GPUs could not be checked.
    pub error: Option<Problem>,
    pub gpus: Vec<GpuReport>,
}

#[derive(Serialize)]
pub struct GpuReport {
    pub ordinal: usize,
    #[serde(flatten)]
    pub identity: Option<Identity>,
    pub ecc: Option<bool>,
    pub passed: bool,
    pub findings: Vec<Finding>,
    pub seconds: f64,
    #[serde(flatten)]
    pub figures: Figures,
    pub health: Option<Health>,
    /// The link's values are from its own load, and the others from the memory's.
    pub under_load: Option<Sample>,
    /// Why its tests stopped short.
    pub error: Option<Problem>,
    pub tests: Vec<Test>,
}

fn as_text<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&humantime::format_rfc3339_seconds(*time))
}

fn exit_of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Exit {
    Exit::gravest(findings.into_iter().map(|finding| finding.exit))
}

impl CheckReport {
    /// Judges what was seen.
    pub fn new(
        machine: Machine,
        gpus: Vec<Observations>,
        settings: &Settings,
        policy: &Policy,
    ) -> Self {
        let findings: Vec<_> =
            gpus.iter().map(|gpu| judge_gpu(gpu, &gpus, settings, policy)).collect();
        let of_machine = machine.judge(&gpus, policy);
        let gpus =
            gpus.into_iter().zip(findings).map(|(seen, findings)| GpuReport::new(seen, findings));
        Self::of_machine(machine, of_machine, gpus.collect(), policy)
    }

    /// For a check that did not get as far as the machine.
    pub fn failed(problem: Problem) -> Self {
        let machine = Machine { error: Some(problem), ..Machine::default() };
        let (policy, no_gpus) = (&Policy::default(), Vec::new());
        let findings = machine.judge(&[], policy);
        Self::of_machine(machine, findings, no_gpus, policy)
    }

    fn of_machine(
        machine: Machine,
        findings: Vec<Finding>,
        gpus: Vec<GpuReport>,
        policy: &Policy,
    ) -> Self {
        let version = machine.survey.driver_version.clone();
        let report = Self {
            host: machine.host.clone().unwrap_or_else(|| Name::of(gethostname::gethostname())),
            only: machine.only.clone(),
            time: SystemTime::now(),
            passed: false,
            strict: policy.is_strict,
            findings,
            error: machine.problem(),
            driver: machine.driver.map(|driver| Driver { version, ..driver }),
            gpus,
        };
        Self { passed: report.exit() == Exit::Success, ..report }
    }

    /// What `error` has cost.
    pub fn shortfall(&self) -> &'static str {
        if self.gpus.is_empty() { "no GPU was checked" } else { "not every GPU was checked" }
    }

    /// The machine's findings, and then each GPU's.
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.gpus.iter().flat_map(|gpu| &gpu.findings))
    }

    pub fn exit(&self) -> Exit {
        match exit_of(self.all_findings()) {
            Exit::Success if self.gpus.is_empty() => Exit::NoGpu,
            exit => exit,
        }
    }
}

impl GpuReport {
    fn new(seen: Observations, findings: Vec<Finding>) -> Self {
        let health = seen.nvml.latest().cloned();
        let Sample { pcie_generation, pcie_width, .. } = seen.under_link_load.unwrap_or_default();
        let ecc = seen.identity.as_ref().map(|_| seen.memory.has_ecc);
        let Observations { ordinal, identity, seconds, figures, error, tests, .. } = seen;
        let under_load =
            seen.under_memory_load.map(|sample| Sample { pcie_generation, pcie_width, ..sample });
        let passed = exit_of(&findings) == Exit::Success;
        Self {
            ordinal,
            identity,
            ecc,
            passed,
            findings,
            seconds,
            figures,
            health,
            under_load,
            error,
            tests,
        }
    }

    pub fn was_health_read(&self) -> bool {
        self.health.as_ref().is_some_and(|health| health.silence().is_none())
    }

    pub fn title(&self) -> String {
        match &self.identity {
            Some(gpu) => format!(
                "GPU {}: {} ({}, PCI {})",
                self.ordinal, gpu.name, gpu.uuid, gpu.pci_address
            ),
            None => format!("GPU {}", self.ordinal),
        }
    }
}
