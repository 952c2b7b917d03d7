//! The report as Prometheus's text format. Every metric is a gauge, and is in base units.

use std::fmt::Write;
use std::time::UNIX_EPOCH;
use vecadd_commands::check::{CheckReport, Finding, GpuReport, Status};

type Labels = Vec<(&'static str, String)>;
/// A GPU's metric: its name after `vecadd_gpu_`, its help, and its value if there is one.
type GpuMetric = (&'static str, &'static str, fn(&GpuReport) -> Option<f64>);

const GPU_METRICS: [GpuMetric; 10] = [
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
    ("soak_errors", "Wrong elements in the soak.", |gpu| {
        Some(gpu.figures.soak.as_ref()?.errors as f64)
    }),
];

/// With no verdict at all. One of 0 would raise an alarm whenever a scrape came during a check.
pub fn render_unfinished(report: &CheckReport) -> String {
    progress(report, false)
}

fn progress(report: &CheckReport, has_finished: bool) -> String {
    let seconds = report.time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    single(
        "check_finished",
        "0 while a check runs, or if it was killed.",
        u8::from(has_finished).into(),
    ) + &single("check_timestamp_seconds", "When this file was written.", seconds as f64)
}

pub fn render(report: &CheckReport) -> String {
    let mut text = progress(report, true);
    text += &single("check_passed", "1 if the check passed.", u8::from(report.passed).into());
    text += &single("check_exit_code", "The command's exit code.", (report.exit() as u8).into());
    text += &single("check_gpus", "The GPUs that were checked.", report.gpus.len() as f64);
    let of_gpus = report.gpus.iter().flat_map(|gpu| statuses(labels_of(gpu), &gpu.findings));
    let help = "0 for a check that passed, 1 for one that was skipped, 2 for a warning and 3 for a failure.";
    text += &family("finding_status", help, statuses(Vec::new(), &report.findings).chain(of_gpus));
    for (name, help, value) in GPU_METRICS {
        let series = report.gpus.iter().filter_map(|gpu| Some((labels_of(gpu), value(gpu)?)));
        text += &family(&format!("gpu_{name}"), help, series);
    }
    text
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
        .flat_map(|gpu| [("uuid", gpu.uuid.clone()), ("model", gpu.name.clone())]);
    [("gpu", gpu.ordinal.to_string())].into_iter().chain(named).collect()
}

fn single(name: &str, help: &str, value: f64) -> String {
    family(name, help, [(Vec::new(), value)].into_iter())
}

fn family(name: &str, help: &str, series: impl Iterator<Item = (Labels, f64)>) -> String {
    let mut lines = String::new();
    for (labels, value) in series {
        let pairs: Vec<_> =
            labels.iter().map(|(label, text)| format!("{label}=\"{}\"", escaped(text))).collect();
        let labels =
            if pairs.is_empty() { String::new() } else { format!("{{{}}}", pairs.join(",")) };
        let _ = writeln!(lines, "vecadd_{name}{labels} {value}");
    }
    if lines.is_empty() {
        lines
    } else {
        format!("# HELP vecadd_{name} {help}\n# TYPE vecadd_{name} gauge\n{lines}")
    }
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}
