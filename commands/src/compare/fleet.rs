//! Names the hosts and the GPUs of a fleet that have failed, are slow, have gone, or have another driver.

use super::hosts::{Host, hosts};
use super::ranking::{Model, RankedGpu, rank};
use super::saved_checks::{SavedCheck, SavedChecks, SavedGpu, Unreadable};
use crate::check::{LINK_SHARE_OF_PEERS, MEMORY_SHARE_OF_PEERS, is_for_desktops};
use itertools::Itertools;
use serde::Serialize;
use vecadd_arrays::units::rounded;
use vecadd_arrays::{Exit, Name};

#[derive(Serialize)]
pub struct FleetReport {
    pub passed: bool,
    pub reports: usize,
    pub failed: Vec<Named>,
    pub slow: Vec<Named>,
    pub missing: Vec<Named>,
    pub other_drivers: Vec<Named>,
    pub unreadable: Vec<Unreadable>,
    pub models: Vec<Model>,
}

/// A GPU, or with no `ordinal` a machine.
#[derive(Serialize)]
pub struct Named {
    pub file: Name,
    pub host: Name,
    pub ordinal: Option<usize>,
    pub uuid: Option<String>,
    pub reason: String,
}

impl Named {
    fn in_report(report: &SavedCheck, gpu: Option<&SavedGpu>, reason: String) -> Self {
        let (ordinal, uuid) = (gpu.map(|gpu| gpu.ordinal), gpu.and_then(|gpu| gpu.uuid.clone()));
        Self { file: report.file.clone(), host: report.host.clone(), ordinal, uuid, reason }
    }

    fn ranked(gpu: &RankedGpu, reason: String) -> Self {
        let (file, host) = (gpu.latest.file.clone(), gpu.latest.host.clone());
        Self { file, host, ordinal: Some(gpu.latest.ordinal), uuid: gpu.uuid.clone(), reason }
    }
}

impl FleetReport {
    pub fn new(SavedChecks { reports, unreadable }: SavedChecks) -> Self {
        let hosts = hosts(&reports);
        let models = rank(&hosts);
        let fleet = Self {
            passed: false,
            reports: reports.len(),
            failed: hosts.iter().flat_map(failed).collect(),
            slow: models.iter().flat_map(slow).collect(),
            missing: hosts.iter().flat_map(missing).collect(),
            other_drivers: models.iter().flat_map(other_drivers).collect(),
            unreadable,
            models,
        };
        Self { passed: fleet.exit() == Exit::Success, ..fleet }
    }

    pub fn exit(&self) -> Exit {
        let is_sound = [&self.failed, &self.slow, &self.missing].into_iter().all(Vec::is_empty);
        let of_files = if self.unreadable.is_empty() { Exit::Success } else { Exit::BadInput };
        Exit::gravest([Exit::verdict(is_sound), of_files])
    }
}

fn failed(host: &Host) -> impl Iterator<Item = Named> {
    let has_itself_failed = |report: &&SavedCheck| {
        !report.passed
            && (!report.failures(None).is_empty() || report.gpus.iter().all(|gpu| gpu.passed))
    };
    let itself = host.current_reports().filter(has_itself_failed).map(|report| (report, None));
    let gpus = host.gpus().filter(|(_, gpu)| !gpu.passed).map(|(report, gpu)| (report, Some(gpu)));
    itself.chain(gpus).map(|(report, gpu)| {
        let kinds = Some(report.failures(gpu).join(", ")).filter(|kinds| !kinds.is_empty());
        Named::in_report(report, gpu, kinds.unwrap_or("it did not pass".into()))
    })
}

fn missing(host: &Host) -> impl Iterator<Item = Named> {
    host.missing().map(|(report, gpu)| {
        let which = [&gpu.uuid, &gpu.pci_address].into_iter().flatten().join(" at ");
        Named::in_report(report, Some(gpu), format!("the host's latest report lacks {which}"))
    })
}

fn slow(model: &Model) -> impl Iterator<Item = Named> {
    let behind = |part, speed: Option<f64>, (whose, mark): (&str, Option<f64>), share: f64| {
        let (speed, mark) = speed.zip(mark).filter(|(speed, mark)| *speed < mark * share)?;
        let (percent, [speed, mark]) = (100.0 * (1.0 - speed / mark), [speed, mark].map(rounded));
        Some(format!("its {part} gives {speed} GB/s, {percent:.0}% under {whose} {mark}"))
    };
    // Desktop boards give their slots different lanes on purpose.
    let usual_link = model.usual_link_gb_per_s.filter(|_| !is_for_desktops(&model.name));
    model.gpus.iter().rev().filter(|gpu| !gpu.latest.is_vgpu).filter_map(move |gpu| {
        let memory =
            |mark| behind("memory", gpu.latest.kernel_gb_per_s, mark, MEMORY_SHARE_OF_PEERS);
        let link = |mark| behind("link", gpu.latest.link_gb_per_s, mark, LINK_SHARE_OF_PEERS);
        let reasons = [
            memory(("the usual", model.usual_gb_per_s))
                .or_else(|| memory(("its own earlier", gpu.best(|it| it.kernel_gb_per_s)))),
            link(("the usual", usual_link))
                .or_else(|| link(("its own earlier", gpu.best(|it| it.link_gb_per_s)))),
        ];
        let reason = reasons.into_iter().flatten().join(", and ");
        (!reason.is_empty()).then(|| Named::ranked(gpu, reason))
    })
}

fn other_drivers(model: &Model) -> impl Iterator<Item = Named> {
    model.gpus.iter().unique_by(|gpu| &gpu.latest.host).filter_map(|gpu| {
        let (driver, usual) = (gpu.latest.driver.as_ref()?, model.usual_driver.as_ref()?);
        (driver != usual).then(|| {
            let reason = format!("it has driver {driver}, and most of its model {usual}");
            Named { ordinal: None, uuid: None, ..Named::ranked(gpu, reason) }
        })
    })
}
