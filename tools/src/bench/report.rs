//! What `bench` found. Its JSON is also the format of a baseline.

use super::baseline::Comparison;
use super::conclusions::Conclusion;
use super::contender::Contender;
use super::machine::Machine;
use super::rig::Ceilings;
use super::row::Row;
use crate::problem::Exit;
use serde::Serialize;

#[derive(Serialize)]
pub struct BenchReport {
    pub backend: &'static str,
    #[serde(flatten)]
    pub machine: Machine,
    pub ceilings: Option<Ceilings>,
    pub rows: Vec<Row>,
    pub conclusions: Vec<Conclusion>,
    pub baseline: Option<Comparison>,
    pub warnings: Vec<String>,
    pub verified: bool,
}

impl BenchReport {
    pub fn new(machine: Machine) -> Self {
        Self {
            backend: if machine.gpu.is_some() { "gpu" } else { "cpu" },
            machine,
            ceilings: None,
            rows: Vec::new(),
            conclusions: Vec::new(),
            baseline: None,
            warnings: Vec::new(),
            verified: true,
        }
    }

    /// Adds the rows of one length, relating each to the CPU loop's and to the card's peak.
    pub fn add_rows(&mut self, rows: Vec<Row>) {
        let cpu_loop =
            rows.iter().find(|row| row.contender == Contender::CpuLoop).map(|row| row.seconds);
        for mut row in rows {
            let gpu = self.machine.gpu.as_ref().filter(|_| row.contender.is_resident());
            row.percent_of_peak = gpu.and_then(|gpu| gpu.percent_of_peak(row.gb_per_s));
            row.speedup_over_cpu_loop = cpu_loop.unwrap_or(row.seconds) / row.seconds;
            self.verified &= row.mismatches == 0;
            self.rows.push(row);
        }
    }

    /// The rows of each type.
    pub fn by_dtype(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|x, y| x.dtype == y.dtype)
    }

    pub fn exit(&self) -> Exit {
        Exit::verdict(
            self.verified
                && self.baseline.as_ref().is_none_or(|baseline| baseline.slowdowns.is_empty()),
        )
    }
}
