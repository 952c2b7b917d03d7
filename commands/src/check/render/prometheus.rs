//! The report as Prometheus's text format. Every metric is a gauge, and is in base units.

use crate::check::{CheckReport, Finding, GpuReport, Status};
use std::mem;
use std::path::Path;
use std::time::UNIX_EPOCH;

type Labels = Vec<(&'static str, String)>;
/// A GPU's metric: its name after `vecadd_gpu_`, its help, and its value if there is one.
type GpuMetric = (&'static str, &'static str, fn(&GpuReport) -> Option<f64>);

const GPU_METRICS: &[GpuMetric] = &[
    ("passed", "1 if the GPU passed.", |gpu| Some(u8::from(gpu.passed).into())),
    ("memory_bytes_per_second", "The add's bandwidth.", |gpu| {
        Some(gpu.figures.kernel_gb_per_s? * 1e9)
    }),
    ("memory_peak_ratio", "The add's bandwidth over the memory's peak.", |gpu| {
        Some(gpu.figures.percent_of_peak? / 100.0)
    }),
    ("upload_bytes_per_second", "The link's speed toward the GPU.", |gpu| {
        Some(gpu.figures.link?.upload_gb_per_s * 1e9)
    }),
    ("download_bytes_per_second", "The link's speed toward the host.", |gpu| {
        Some(gpu.figures.link?.download_gb_per_s * 1e9)
    }),
    ("pcie_generation", "The link's generation under load.", |gpu| {
        gpu.under_load.as_ref()?.pcie_generation.map(f64::from)
    }),
    ("pcie_lanes", "The link's width under load.", |gpu| {
        gpu.under_load.as_ref()?.pcie_width.map(f64::from)
    }),
    ("temperature_celsius", "The temperature under load.", |gpu| {
        gpu.under_load.as_ref()?.temperature_celsius.map(f64::from)
    }),
    ("power_watts", "The power under load.", |gpu| gpu.under_load.as_ref()?.power_watts),
    ("sm_clock_hertz", "The multiprocessors' clock under load.", |gpu| {
        hertz(gpu.under_load.as_ref()?.sm_clock_mhz)
    }),
    ("sm_clock_max_hertz", "The multiprocessors' highest clock.", |gpu| {
        hertz(gpu.health.as_ref()?.max_sm_clock_mhz)
    }),
    ("memory_clock_hertz", "The memory's clock under load.", |gpu| {
        hertz(gpu.under_load.as_ref()?.memory_clock_mhz)
    }),
    ("ecc_enabled", "1 if the memory corrects errors.", |gpu| Some(u8::from(gpu.ecc?).into())),
    ("ecc_corrected_errors", "Since the driver was loaded.", |gpu| {
        Some(gpu.health.as_ref()?.corrected_errors? as f64)
    }),
    ("ecc_uncorrectable_errors", "Since the driver was loaded.", |gpu| {
        Some(gpu.health.as_ref()?.uncorrectable_errors? as f64)
    }),
    ("remapped_rows", "Rows of memory that spares have replaced.", |gpu| {
        Some(gpu.health.as_ref()?.remapped_rows? as f64)
    }),
    ("retired_pages", "Pages of memory that are out of use.", |gpu| {
        Some(gpu.health.as_ref()?.retired_pages? as f64)
    }),
    ("soak_errors", "Wrong elements in the soak.", |gpu| {
        Some(gpu.figures.soak.as_ref()?.errors as f64)
    }),
];

fn hertz(megahertz: Option<u32>) -> Option<f64> {
    Some(f64::from(megahertz?) * 1e6)
}

/// An unfinished check has no verdict. One of 0 would raise an alarm whenever a scrape came during a check.
pub fn render(report: &CheckReport, path: &Path, has_finished: bool) -> String {
    let file = std::path::absolute(path).unwrap_or_else(|_| path.into()).display().to_string();
    let mut metrics = Metrics { file, text: String::new() };
    let seconds = report.time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    metrics.single(
        "check_finished",
        "0 while a check runs, or if it was killed.",
        u8::from(has_finished),
    );
    metrics.single("check_timestamp_seconds", "When this file was written.", seconds as f64);
    if !has_finished {
        return metrics.text;
    }
    metrics.single("check_passed", "1 if the check passed.", u8::from(report.passed));
    metrics.single("check_exit_code", "The command's exit code.", report.exit() as u8);
    metrics.single("check_gpus", "The GPUs that were checked.", report.gpus.len() as f64);
    let driver = report.driver.iter().map(|driver| {
        let version = driver.version.clone().unwrap_or_default();
        (vec![("version", version), ("cuda_version", driver.cuda_version.clone())], 1.0)
    });
    metrics.family("driver_info", "Always 1. The labels name the driver.", driver);
    let of_gpus = report.gpus.iter().flat_map(|gpu| statuses(labels_of(gpu), &gpu.findings));
    let help = "0 for a check that passed, 1 for one that was skipped, 2 for a warning and 3 for a failure.";
    metrics.family("finding_status", help, statuses(Vec::new(), &report.findings).chain(of_gpus));
    for (name, help, value) in GPU_METRICS {
        let series = report.gpus.iter().filter_map(|gpu| Some((labels_of(gpu), value(gpu)?)));
        metrics.family(&format!("gpu_{name}"), help, series);
    }
    metrics.text
}

fn statuses(owner: Labels, findings: &[Finding]) -> impl Iterator<Item = (Labels, f64)> {
    findings.iter().map(move |finding| {
        let level = match finding.status {
            Status::Pass => 0.0,
            Status::Skip => 1.0,
            Status::Warn => 2.0,
            Status::Fail => 3.0,
        };
        ([&owner[..], &[("kind", finding.kind.clone())]].concat(), level)
    })
}

fn labels_of(gpu: &GpuReport) -> Labels {
    let named = gpu
        .identity
        .iter()
        .flat_map(|gpu| [("uuid", gpu.uuid.clone()), ("model", gpu.name[..].into())]);
    [("gpu", gpu.ordinal.to_string())].into_iter().chain(named).collect()
}

struct Metrics {
    /// A label of every series. node_exporter keeps only the first of two that have the same labels, so
    /// without it two runners on one host would hide each other's verdict.
    file: String,
    text: String,
}

impl Metrics {
    fn single(&mut self, name: &str, help: &str, value: impl Into<f64>) {
        self.family(name, help, [(Vec::new(), value.into())].into_iter());
    }

    fn family(&mut self, name: &str, help: &str, series: impl Iterator<Item = (Labels, f64)>) {
        let mut heading = format!("# HELP vecadd_{name} {help}\n# TYPE vecadd_{name} gauge\n");
        for (labels, value) in series {
            let pairs =
                labels.iter().map(|(label, text)| format!(",{label}=\"{}\"", escaped(text)));
            let (file, others) = (escaped(&self.file), String::from_iter(pairs));
            self.text += &mem::take(&mut heading);
            self.text += &format!("vecadd_{name}{{file=\"{file}\"{others}}} {value}\n");
        }
    }
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}
