//! What `bench` found. Its JSON is also the format of a baseline.

use super::comparison::Comparison;
use super::conclusions::{self, Conclusion};
use super::machine::Machine;
use super::row::{self, Row};
use super::selection::Selection;
use crate::shared::Inputs;
use serde::Serialize;
use std::time::SystemTime;
use vecadd_arrays::Exit;
use vecadd_arrays::measure::{Ceilings, Contender};

#[derive(Serialize)]
pub struct BenchReport {
    pub backend: &'static str,
    /// When the run began, in RFC 3339 and UTC. The first release did not save it.
    pub created: Option<String>,
    #[serde(flatten)]
    pub machine: Machine,
    #[serde(flatten)]
    pub inputs: Inputs,
    /// `None` if no contender was left out by `--only`.
    pub only: Option<Vec<Contender>>,
    pub ceilings: Option<Ceilings>,
    pub rows: Vec<Row>,
    pub conclusions: Vec<Conclusion>,
    pub baseline: Option<Comparison>,
    pub warnings: Vec<String>,
    pub verified: bool,
}

impl BenchReport {
    pub fn new(machine: Machine, selection: &Selection) -> Self {
        let now = SystemTime::now().max(SystemTime::UNIX_EPOCH);
        Self {
            backend: if machine.gpu.is_some() { "gpu" } else { "cpu" },
            created: Some(humantime::format_rfc3339_seconds(now).to_string()),
            machine,
            inputs: Inputs { fill: selection.fill.to_string(), compressed: false },
            only: Some(selection.contenders.clone()).filter(|only| !only.is_empty()),
            ceilings: None,
            rows: Vec::new(),
            conclusions: Vec::new(),
            baseline: None,
            warnings: Vec::new(),
            verified: false,
        }
    }

    /// Takes the rows of one operation, type and length.
    pub fn add_case(&mut self, mut rows: Vec<Row>) {
        row::relate(&mut rows, self.peak_gb_per_s());
        self.rows.extend(rows);
    }

    /// The memory's peak, unless compression makes it no limit.
    pub fn peak_gb_per_s(&self) -> Option<f64> {
        self.machine
            .gpu
            .as_ref()?
            .peak_gb_per_s
            .filter(|&peak| peak > 0.0 && !self.inputs.compressed)
    }

    pub fn conclude(&mut self) {
        self.verified = self.rows.iter().all(|row| row.mismatches == 0);
        self.conclusions =
            self.series().filter(|_| self.verified).filter_map(conclusions::draw).collect();
    }

    /// The rows of each operation on each type, by rising length.
    pub fn series(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|x, y| (x.op, x.dtype) == (y.op, y.dtype))
    }

    pub fn exit(&self) -> Exit {
        Exit::gravest(
            self.baseline.iter().map(Comparison::exit).chain([Exit::verdict(self.verified)]),
        )
    }
}
