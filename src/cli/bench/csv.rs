//! The rows as CSV, each with its hardware, so that files can be joined.

use anyhow::Result;
use serde::Serialize;
use vecadd_tools::bench::BenchReport;

#[derive(Serialize)]
struct Hardware {
    gpu: String,
    cpu: String,
}

pub fn render(report: &BenchReport) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in &report.rows {
        let gpu = report.machine.gpu.as_ref().filter(|_| row.contender.uses_gpu());
        let gpu = as_text(gpu.map_or("", |gpu| &gpu.name));
        writer.serialize((row, Hardware { gpu, cpu: as_text(&report.machine.cpu.name) }))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A spreadsheet would run a cell that starts with one of these.
fn as_text(name: &str) -> String {
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{name}")
    } else {
        name.into()
    }
}
