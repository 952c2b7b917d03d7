//! Names the machines and the GPUs of a fleet that have failed, are slow, or have another driver.

use super::ranking::{Model, RankedGpu, Sighting, rank};
use super::saved_checks::{SavedCheck, SavedChecks, SavedGpu, Unreadable};
use crate::check::{LINK_SHARE_OF_PEERS, MEMORY_SHARE_OF_PEERS};
use crate::shared::Exit;
use crate::shared::units::rounded;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ptr;

#[derive(Serialize)]
pub struct FleetReport {
    pub passed: bool,
    pub reports: usize,
    pub failed: Vec<Named>,
    pub slow: Vec<Named>,
    pub other_drivers: Vec<Named>,
    pub unreadable: Vec<Unreadable>,
    pub models: Vec<Model>,
}

/// A GPU, or with no `ordinal` a machine.
#[derive(Serialize)]
pub struct Named {
    pub file: String,
    pub host: String,
    pub ordinal: Option<usize>,
    pub uuid: Option<String>,
    pub reason: String,
}

impl FleetReport {
    pub fn new(SavedChecks { reports, unreadable }: SavedChecks) -> Self {
        // A container's name changes at each run, so a GPU is known by its UUID alone.
        let mut histories = BTreeMap::<&String, Vec<Sighting>>::new();
        for report in &reports {
            for (uuid, gpu) in report.gpus.iter().filter_map(|gpu| Some((gpu.uuid.as_ref()?, gpu)))
            {
                histories.entry(uuid).or_default().push((report, gpu));
            }
        }
        let models = rank(histories.values().map(Vec::as_slice));
        let fleet = Self {
            passed: false,
            reports: reports.len(),
            failed: failed(&reports, &histories),
            slow: models.iter().flat_map(slow).collect(),
            other_drivers: models.iter().flat_map(other_drivers).collect(),
            unreadable,
            models,
        };
        Self { passed: fleet.exit() == Exit::Success, ..fleet }
    }

    pub fn exit(&self) -> Exit {
        let of_files = if self.unreadable.is_empty() { Exit::Success } else { Exit::BadInput };
        Exit::gravest([Exit::verdict(self.failed.is_empty() && self.slow.is_empty()), of_files])
    }
}

/// Only the latest word counts: on a GPU, and on a machine.
fn failed(reports: &[SavedCheck], histories: &BTreeMap<&String, Vec<Sighting>>) -> Vec<Named> {
    fn machine(report: &SavedCheck) -> &String {
        if report.host.is_empty() { &report.file } else { &report.host }
    }
    let latest_of_machines: HashMap<_, _> =
        reports.iter().map(|report| (machine(report), report)).collect();
    let is_latest =
        |gpu: &SavedGpu| Some(ptr::eq(histories.get(gpu.uuid.as_ref()?)?.last()?.1, gpu));
    let is_current = |report: &&SavedCheck| {
        ptr::eq(latest_of_machines[machine(report)], *report)
            || report.gpus.iter().any(|gpu| is_latest(gpu) == Some(true))
    };
    let mut named = Vec::new();
    for report in reports.iter().filter(|report| !report.passed).filter(is_current) {
        let has_machine_failed =
            !report.failures(None).is_empty() || report.gpus.iter().all(|gpu| gpu.passed);
        let gpus = report.gpus.iter().filter(|gpu| !gpu.passed && is_latest(gpu) != Some(false));
        named.extend(has_machine_failed.then_some(None).into_iter().chain(gpus.map(Some)).map(
            |gpu| {
                Named {
                    file: report.file.clone(),
                    host: report.host.clone(),
                    ordinal: gpu.map(|gpu| gpu.ordinal),
                    uuid: gpu.and_then(|gpu| gpu.uuid.clone()),
                    reason: Some(report.failures(gpu).join(", "))
                        .filter(|kinds| !kinds.is_empty())
                        .unwrap_or("it did not pass".into()),
                }
            },
        ));
    }
    named
}

fn name(gpu: &RankedGpu, reason: String) -> Named {
    let (file, host) = (gpu.latest.file.clone(), gpu.latest.host.clone());
    Named { file, host, ordinal: Some(gpu.latest.ordinal), uuid: gpu.uuid.clone(), reason }
}

fn slow(model: &Model) -> impl Iterator<Item = Named> {
    let behind = |part, speed: Option<f64>, usual: Option<f64>, share: f64| {
        let (speed, usual) = speed.zip(usual).filter(|(speed, usual)| *speed < usual * share)?;
        let percent = 100.0 * (1.0 - speed / usual);
        Some(format!(
            "its {part} gives {} GB/s, {percent:.0}% under the usual {}",
            rounded(speed),
            rounded(usual)
        ))
    };
    model.gpus.iter().rev().filter_map(move |gpu| {
        let reasons = [
            behind(
                "memory",
                gpu.latest.kernel_gb_per_s,
                model.usual_gb_per_s,
                MEMORY_SHARE_OF_PEERS,
            ),
            behind(
                "link",
                gpu.latest.link_gb_per_s,
                model.usual_link_gb_per_s,
                LINK_SHARE_OF_PEERS,
            ),
        ];
        reasons
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first}, and {second}"))
            .map(|reason| name(gpu, reason))
    })
}

fn other_drivers(model: &Model) -> impl Iterator<Item = Named> {
    let mut hosts = HashSet::new();
    model.gpus.iter().filter_map(move |gpu| {
        let (driver, usual) = (gpu.latest.driver.as_ref()?, model.usual_driver.as_ref()?);
        (driver != usual && hosts.insert(&gpu.latest.host)).then(|| {
            let reason = format!("it has driver {driver}, and most of its model {usual}");
            Named { ordinal: None, uuid: None, ..name(gpu, reason) }
        })
    })
}
