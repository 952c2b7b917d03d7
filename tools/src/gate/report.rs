//! What the gate found.

use super::protocol::{Figures, Message, Test};
use crate::identity::{Driver, Identity};
use crate::problem::{Exit, Problem};
use serde::Serialize;
use std::time::Duration;

#[derive(Serialize)]
pub struct CheckReport {
    pub host: String,
    pub passed: bool,
    pub driver: Option<Driver>,
    /// Why some or all of the GPUs could not be checked.
    pub error: Option<Problem>,
    pub gpus: Vec<GpuReport>,
}

#[derive(Default, Serialize)]
pub struct GpuReport {
    pub ordinal: usize,
    #[serde(flatten)]
    pub identity: Option<Identity>,
    pub passed: bool,
    pub seconds: f64,
    #[serde(flatten)]
    pub figures: Figures,
    /// Why its checks stopped short.
    pub error: Option<Problem>,
    pub tests: Vec<Test>,
}

impl CheckReport {
    pub fn new(driver: Option<Driver>, gpus: Vec<GpuReport>, error: Option<Problem>) -> Self {
        let host = gethostname::gethostname().to_string_lossy().into();
        let report = Self { host, passed: false, driver, error, gpus };
        Self { passed: report.exit() == Exit::Success, ..report }
    }

    /// What `error` has cost.
    pub fn shortfall(&self) -> &'static str {
        if self.gpus.is_empty() { "no GPU was checked" } else { "not every GPU was checked" }
    }

    pub fn failed(problem: Problem) -> Self {
        Self::new(None, Vec::new(), Some(problem))
    }

    pub fn exit(&self) -> Exit {
        let of_problem = self.error.as_ref().map(|problem| problem.exit_code);
        let of_absence = self.gpus.is_empty().then_some(Exit::NoGpu);
        Exit::gravest(self.gpus.iter().map(GpuReport::exit).chain(of_problem.or(of_absence)))
    }
}

impl GpuReport {
    pub(super) fn new(ordinal: usize) -> Self {
        Self { ordinal, ..Self::default() }
    }

    pub(super) fn note(&mut self, message: Message) {
        match message {
            Message::Identified(identity) => self.identity = Some(identity),
            Message::Finished(test) => self.tests.push(test),
            Message::Measured(figures) => self.figures = figures,
            _ => {}
        }
    }

    pub(super) fn finish(mut self, error: Option<Problem>, took: Duration) -> Self {
        (self.error, self.seconds) = (error, took.as_secs_f64());
        Self { passed: self.exit() == Exit::Success, ..self }
    }

    fn exit(&self) -> Exit {
        let verdict = Exit::verdict(self.tests.iter().all(|test| test.passed));
        Exit::gravest(self.error.iter().map(|problem| problem.exit_code).chain([verdict]))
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
