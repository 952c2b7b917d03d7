//! The report as text.

use crate::check::{CheckReport, Finding, Flaw, GpuReport, SoakFigures, Status};
use crate::cli::output::Report;
use crate::shared::nvml::Sample;
use std::fmt::{self, Display, Formatter};
use vecadd_arrays::Exit;
use vecadd_arrays::measure::{Clock, HOST_CLOCK_WARNING};
use vecadd_arrays::units::{bytes, rounded, time};

const FAILURES_SHOWN: usize = 6;

impl Report for CheckReport {
    const COMMAND: &str = "check";

    fn exit(&self) -> Exit {
        Self::exit(self)
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "host {}", self.host)?;
        self.driver.iter().try_for_each(|driver| write!(f, ", {driver}"))?;
        write!(
            f,
            ", at {}{}",
            humantime::format_rfc3339_seconds(self.time),
            findings_text(&self.findings)
        )?;
        self.gpus.iter().try_for_each(|gpu| write!(f, "\n\n{}", gpu_text(gpu)))?;
        write!(f, "\n\n{}", verdict_text(self))?;
        for gpu in self.gpus.iter().filter(|gpu| !gpu.passed) {
            let at = gpu.identity.as_ref().map(|identity| format!(" at {}", identity.pci_address));
            write!(
                f,
                "; GPU {}{} failed {}",
                gpu.ordinal,
                at.unwrap_or_default(),
                failed_kinds(&gpu.findings)
            )?;
        }
        writeln!(f)
    }
}

fn failed_kinds(findings: &[Finding]) -> String {
    let failures = findings.iter().filter(|finding| finding.exit != Exit::Success);
    Vec::from_iter(failures.map(|finding| finding.kind.as_str())).join(", ")
}

pub fn verdict_text(report: &CheckReport) -> impl Display {
    fmt::from_fn(|f| {
        f.write_str(if report.passed { "PASSED: " } else { "FAILED: " })?;
        if let Some(error) = &report.error {
            return write!(f, "{} ({})", report.shortfall(), error.kind);
        }
        let good = report.gpus.iter().filter(|gpu| gpu.passed).count();
        write!(f, "{good} of {} GPUs passed", report.gpus.len())?;
        match failed_kinds(&report.findings) {
            kinds if kinds.is_empty() => {}
            kinds => write!(f, ", and the machine did not ({kinds})")?,
        }
        match report.all_findings().filter(|finding| finding.status == Status::Warn).count() {
            0 => {}
            1 => f.write_str(", with 1 warning")?,
            count => write!(f, ", with {count} warnings")?,
        }
        let unread = report.gpus.iter().filter(|gpu| gpu.passed && !gpu.was_health_read());
        match &Vec::from_iter(unread.map(|gpu| format!("GPU {}", gpu.ordinal)))[..] {
            [] => Ok(()),
            gpus => write!(f, "; the health was not read for {}", gpus.join(", ")),
        }
    })
}

/// Each line starts with its line break. Checks that were skipped for one reason share a line.
fn findings_text(findings: &[Finding]) -> impl Display {
    fmt::from_fn(move |f| {
        for alarm in findings.iter().filter(|finding| finding.is_alarm()) {
            let label = match alarm.status {
                _ if alarm.is_error => "error",
                Status::Fail => "FAILED",
                _ => "WARNING",
            };
            let text = format!("{}{}", alarm.message, action_text(alarm));
            write!(f, "\n  {label} {}: {}", alarm.kind, text.replace('\n', "\n  "))?;
        }
        let mut skipped: Vec<_> =
            findings.iter().filter(|finding| finding.status == Status::Skip).collect();
        skipped.sort_by_key(|finding| &finding.message);
        skipped.chunk_by(|one, next| one.message == next.message).try_for_each(|group| {
            let kinds: Vec<_> = group.iter().map(|finding| finding.kind.as_str()).collect();
            write!(f, "\n  skipped, as {}: {}", group[0].message, kinds.join(", "))
        })
    })
}

/// A line of its own, or nothing.
pub fn action_text(finding: &Finding) -> String {
    String::from_iter(finding.action.map(|action| format!("\n  action: {action:?}").to_lowercase()))
}

fn gpu_text(gpu: &GpuReport) -> impl Display {
    fmt::from_fn(|f| {
        write!(f, "{}{}{}", gpu.title(), findings_text(&gpu.findings), figures_text(gpu))?;
        let failures: Vec<_> = gpu
            .tests
            .iter()
            .filter_map(|test| Some((&test.name, test.failure.as_ref()?)))
            .collect();
        for (name, failure) in failures.iter().take(FAILURES_SHOWN) {
            write!(
                f,
                "\n  FAILED {name}: {}",
                flaw_text(failure).to_string().replace('\n', "\n    ")
            )?;
        }
        if failures.len() > FAILURES_SHOWN {
            write!(
                f,
                "\n  and {} more, which --json and --junit list",
                failures.len() - FAILURES_SHOWN
            )?;
        }
        let checks = gpu.findings.iter().filter(|finding| finding.status == Status::Pass).count();
        let (passed, run) = (gpu.tests.len() - failures.len(), gpu.tests.len());
        write!(
            f,
            "\n  {checks} of {} checks and {passed} of {run} tests passed in {}",
            gpu.findings.len(),
            time(gpu.seconds)
        )
    })
}

pub fn flaw_text(flaw: &Flaw) -> impl Display {
    fmt::from_fn(|f| {
        f.write_str(&flaw.message)?;
        flaw.first_mismatches.iter().take(3).try_for_each(|wrong| write!(f, "\n{wrong}"))
    })
}

/// Each line starts with its line break.
pub fn figures_text(GpuReport { figures, under_load, health, .. }: &GpuReport) -> impl Display {
    fmt::from_fn(move |f| {
        if let Some(speed) = figures.kernel_gb_per_s {
            write!(f, "\n  memory  {} GB/s", rounded(speed))?;
            figures
                .percent_of_peak
                .iter()
                .try_for_each(|percent| write!(f, ", {percent:.0}% of peak"))?;
            figures
                .floor_gb_per_s
                .iter()
                .try_for_each(|floor| write!(f, "; the floor is {} GB/s", rounded(*floor)))?;
        }
        if figures.kernel_clock == Some(Clock::Host) {
            write!(f, "\n  note: {HOST_CLOCK_WARNING}")?;
        }
        if let Some(link) = &figures.link {
            write!(
                f,
                "\n  link    {} GB/s up, {} GB/s down",
                rounded(link.upload_gb_per_s),
                rounded(link.download_gb_per_s)
            )?;
            if health.as_ref().is_some_and(|health| health.c2c == Some(true)) {
                f.write_str(", on NVLink-C2C")?;
            } else if let Some(Sample {
                pcie_generation: Some(generation),
                pcie_width: Some(width),
                ..
            }) = under_load
            {
                write!(f, ", on PCIe {generation} x{width}")?;
            }
        }
        figures.soak.iter().try_for_each(|soak| write_soak(f, soak))
    })
}

fn write_soak(f: &mut Formatter<'_>, soak: &SoakFigures) -> fmt::Result {
    let (size, took) = (bytes(soak.bytes as u128), time(soak.seconds));
    write!(
        f,
        "\n  soak    {} errors in {:.1} passes over {size}, in {took}",
        soak.errors, soak.passes
    )?;
    write!(
        f,
        "\n  {:>14}{:>8}{:>8}{:>6}{:>6}{:>6}{:>7}  held back by",
        "until", "GB/s", "errors", "busy", "°C", "W", "MHz"
    )?;
    for period in &soak.timeline {
        let Sample {
            busy_percent,
            temperature_celsius,
            power_watts,
            sm_clock_mhz,
            ref slowdowns,
            ..
        } = period.sensors;
        let cell =
            |value: Option<u32>, unit| value.map_or("-".into(), |value| format!("{value}{unit}"));
        let causes: Vec<_> = slowdowns.iter().flatten().map(|slowdown| slowdown.cause()).collect();
        let row = format!(
            "{:>14}{:>8}{:>8}{:>6}{:>6}{:>6}{:>7}  {}",
            time(period.seconds),
            rounded(period.gb_per_s),
            period.errors,
            cell(busy_percent, "%"),
            cell(temperature_celsius, ""),
            cell(power_watts.map(|watts| watts.round() as u32), ""),
            cell(sm_clock_mhz, ""),
            causes.join(", ")
        );
        write!(f, "\n  {}", row.trim_end())?;
    }
    Ok(())
}
