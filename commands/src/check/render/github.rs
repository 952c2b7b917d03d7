//! The report for GitHub Actions, whose pages show it even when the job is green.

use super::text::{action_text, verdict_text};
use crate::check::CheckReport;
use crate::cli::output::{self, Report};
use anyhow::{Context, Result};
use std::fs::File;
use std::io::Write;
use vecadd_arrays::Exit;

pub fn publish(report: &CheckReport) -> Result<()> {
    // The runner reads standard error too, and standard output may be JSON.
    annotations(report).for_each(output::to_stderr_unescaped);
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") else { return Ok(()) };
    (File::options().append(true).create(true).open(path))
        .and_then(|mut file| file.write_all(summary(report).as_bytes()))
        .context("writing the step's summary")
}

pub fn annotations(report: &CheckReport) -> impl Iterator<Item = String> {
    let of_gpus = report.gpus.iter().map(|gpu| (gpu.title(), &gpu.findings));
    [("the machine".to_owned(), &report.findings)].into_iter().chain(of_gpus).flat_map(
        move |(owner, findings)| {
            findings.iter().filter(|finding| finding.is_alarm()).map(move |alarm| {
                let level = if alarm.exit == Exit::Success { "warning" } else { "error" };
                let text =
                    format!("{}, {owner}: {}{}", report.host, alarm.message, action_text(alarm));
                let escaped = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
                format!("::{level} title=vecadd {}::{escaped}", alarm.kind)
            })
        },
    )
}

/// Markdown takes indented lines as they are, whatever a name holds.
pub fn summary(report: &CheckReport) -> String {
    let text = report.to_text().trim_end().replace('\n', "\n    ");
    format!("### vecadd check {}\n\n    {text}\n\n", verdict_text(report))
}
