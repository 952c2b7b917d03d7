//! The rows as CSV, each with its hardware, so that files can be joined.

use crate::bench::BenchReport;
use anyhow::Result;
use serde::Serialize;
use vecadd_arrays::escaped;
use vecadd_arrays::measure::{Clock, Contender, Op};

/// Columns keep their places, so a new one goes at the end.
#[derive(Serialize)]
struct Record {
    dtype: &'static str,
    length: usize,
    contender: Contender,
    seconds: f64,
    spread: f64,
    samples: usize,
    gb_per_s: f64,
    percent_of_peak: Option<f64>,
    speedup_over_cpu_loop: Option<f64>,
    mismatches: usize,
    gpu: String,
    cpu: String,
    op: Op,
    clock: Clock,
    created: String,
    fill: String,
    compressed: bool,
    least_seconds: Option<f64>,
    greatest_seconds: Option<f64>,
}

pub fn render(report: &BenchReport) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in &report.rows {
        let gpu = report.machine.gpu.as_ref().filter(|_| row.contender.uses_gpu());
        writer.serialize(Record {
            dtype: row.dtype.name(),
            length: row.length,
            contender: row.contender,
            seconds: row.seconds,
            spread: row.spread,
            samples: row.samples,
            gb_per_s: row.gb_per_s,
            percent_of_peak: row.percent_of_peak,
            speedup_over_cpu_loop: row.speedup_over_cpu_loop,
            mismatches: row.mismatches,
            gpu: as_text(gpu.map_or("", |gpu| &gpu.name)),
            cpu: as_text(&report.machine.cpu.name),
            op: row.op,
            clock: row.clock,
            created: as_text(report.created.as_deref().unwrap_or_default()),
            fill: as_text(&report.inputs.fill),
            compressed: report.inputs.compressed && gpu.is_some(),
            least_seconds: row.least_seconds,
            greatest_seconds: row.greatest_seconds,
        })?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A spreadsheet would run a cell that starts with one of these.
fn as_text(name: &str) -> String {
    let name = escaped(name);
    if name.starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name }
}
