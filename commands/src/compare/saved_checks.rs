//! Reads reports of `check`.
//!
//! A report must open in every later release. So this reads only the fields that it needs, and has a
//! default for each that a release lacked. Nothing is flattened, which would copy all 113 tests of each GPU.

use crate::shared::saved_json;
use crate::shared::threads::map_on_threads;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use vecadd_arrays::Name;

#[derive(Default)]
pub struct SavedChecks {
    /// The oldest first.
    pub(super) reports: Vec<SavedCheck>,
    pub(super) unreadable: Vec<Unreadable>,
}

#[derive(Serialize)]
pub struct Unreadable {
    pub file: Name,
    pub reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SavedCheck {
    schema: Option<u64>,
    command: Option<String>,
    pub host: Name,
    /// In RFC 3339 and UTC, so it sorts as text.
    pub time: Option<String>,
    pub passed: bool,
    strict: bool,
    pub only: Option<String>,
    findings: Vec<SavedFinding>,
    driver: Option<SavedDriver>,
    error: Option<SavedFinding>,
    pub gpus: Vec<SavedGpu>,
    #[serde(skip)]
    pub file: Name,
}

#[derive(Deserialize)]
struct SavedDriver {
    version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SavedGpu {
    pub ordinal: usize,
    pub name: Name,
    pub uuid: Option<String>,
    pub pci_address: Option<String>,
    pub peak_gb_per_s: Option<f64>,
    ecc: Option<bool>,
    pub passed: bool,
    findings: Vec<SavedFinding>,
    pub kernel_gb_per_s: Option<f64>,
    pub upload_gb_per_s: Option<f64>,
    pub download_gb_per_s: Option<f64>,
    health: Option<SavedHealth>,
    under_load: Option<SavedLink>,
}

#[derive(Deserialize)]
struct SavedHealth {
    vgpu: Option<bool>,
    c2c: Option<bool>,
}

#[derive(Deserialize)]
struct SavedLink {
    pcie_generation: Option<u32>,
    pcie_width: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SavedFinding {
    kind: String,
    status: String,
    limit: Option<f64>,
}

impl SavedChecks {
    pub fn read(paths: &[PathBuf]) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let shares = Vec::from_iter(paths.chunks(paths.len().div_ceil(threads).max(1)));
        let read = map_on_threads(&shares, |share| {
            Vec::from_iter(share.iter().map(|path| reports_in(path)))
        });
        let mut all = Self::default();
        for (path, reports) in paths.iter().zip(read.into_iter().flatten()) {
            match reports {
                Ok(reports) => all.reports.extend(reports),
                Err(reason) => all.unreadable.push(Unreadable { file: Name::of(path), reason }),
            }
        }
        all.reports.sort_by(|one, other| one.time.cmp(&other.time));
        all
    }

    /// Whether any is surely from `check`. In earlier releases, an error's document named no command.
    pub fn has_any(&self) -> bool {
        self.reports.iter().any(|report| report.command.is_some())
    }

    /// As a further line of an error.
    pub fn first_refusal(&self) -> Option<String> {
        self.unreadable.first().map(|Unreadable { file, reason }| format!("\n  {file}: {reason}"))
    }
}

/// A file that was appended to has several.
fn reports_in(path: &Path) -> Result<Vec<SavedCheck>, String> {
    let text = saved_json::read_text(path).map_err(|error| error.to_string())?;
    let accept = |parsed: serde_json::Result<SavedCheck>| {
        let mut report =
            parsed.map_err(|error| format!("it is not JSON from check --json: {error}"))?;
        saved_json::require_schema(report.schema)?;
        match report.command.as_deref() {
            Some("check") => {}
            None if report.error.is_some() => {}
            _ => return Err("it is not a report of check".to_owned()),
        }
        report.file = Name::of(path);
        Ok(report)
    };
    let reports: Vec<_> = serde_json::Deserializer::from_str(&text)
        .into_iter()
        .map(accept)
        .collect::<Result<_, _>>()?;
    if reports.is_empty() {
        Err("it is empty, as when a check is killed".into())
    } else {
        Ok(reports)
    }
}

impl SavedCheck {
    pub fn driver_version(&self) -> Option<&String> {
        self.driver.as_ref()?.version.as_ref()
    }

    /// The kinds that failed this GPU, or with none the machine.
    pub fn failures<'a>(&'a self, gpu: Option<&'a SavedGpu>) -> Vec<&'a str> {
        let has_failed = |finding: &&SavedFinding| {
            finding.status == "fail" || (self.strict && finding.status == "warn")
        };
        let failed = gpu.map_or(&self.findings, |gpu| &gpu.findings).iter().filter(has_failed);
        let error = self.error.iter().filter(|_| gpu.is_none() && self.findings.is_empty());
        failed.chain(error).map(|finding| &finding.kind[..]).collect()
    }
}

impl SavedGpu {
    pub fn is_vgpu(&self) -> bool {
        self.health.as_ref().is_some_and(|health| health.vgpu == Some(true))
    }

    /// Its PCIe generation and lanes, if its data crosses that link.
    pub fn slot(&self) -> Option<(u32, u32)> {
        let is_on_c2c = self.health.as_ref().is_some_and(|health| health.c2c == Some(true));
        let link = self.under_load.as_ref().filter(|_| !is_on_c2c)?;
        link.pcie_generation.zip(link.pcie_width)
    }

    /// The first reports lack `ecc`, but held GDDR without it to a limit of its own.
    pub fn has_ecc(&self) -> bool {
        let is_without = |it: &SavedFinding| it.kind == "memory_speed" && it.limit == Some(60.0);
        self.ecc.unwrap_or(!self.findings.iter().any(is_without))
    }
}
