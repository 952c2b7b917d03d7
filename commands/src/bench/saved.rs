//! Reads the JSON of an earlier run.
//!
//! A saved run must open in every later release. So this reads only the fields that it needs, by
//! name, and has a default for each that the first release lacked.

use super::contender::Contender;
use super::op::Op;
use super::row::{Case, Row};
use super::selection::Selection;
use crate::shared::measure::{Clock, Summary};
use crate::shared::{Inputs, bad_input, dtype, saved_json};
use anyhow::Result;
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
pub struct SavedRun {
    #[serde(flatten)]
    pub hardware: Hardware,
    #[serde(flatten)]
    pub inputs: Inputs,
    pub created: Option<String>,
    pub(crate) rows: Vec<SavedRow>,
    #[serde(skip)]
    pub file: String,
}

/// As much of a machine as tells two apart.
#[derive(Deserialize)]
pub struct Hardware {
    pub gpu: Option<Part>,
    pub cpu: Part,
}

#[derive(Deserialize)]
pub struct Part {
    pub name: String,
    pub threads: Option<usize>,
    pub peak_gb_per_s: Option<f64>,
}

impl Hardware {
    pub fn peak_gb_per_s(&self) -> Option<f64> {
        self.gpu.as_ref()?.peak_gb_per_s.filter(|&peak| peak > 0.0)
    }
}

/// Its names are text, since a later release may have added some.
#[derive(Deserialize)]
pub struct SavedRow {
    op: Option<String>,
    dtype: String,
    length: usize,
    contender: String,
    seconds: f64,
    spread: f64,
    #[serde(default)]
    samples: usize,
    #[serde(default)]
    mismatches: usize,
    clock: Option<Clock>,
}

impl SavedRow {
    fn op_name(&self) -> &str {
        self.op.as_deref().unwrap_or(Op::Add.name())
    }

    pub fn case(&self) -> Option<Case> {
        let (op, dtype) = (Op::named(self.op_name())?, dtype::parse(&self.dtype).ok()?);
        op.takes(dtype).then_some(Case { op, dtype, length: self.length })
    }

    /// `None` if this version does not know what it measured.
    pub fn row(&self) -> Option<Row> {
        let contender = Contender::with_id(&self.contender)?;
        let summary =
            Summary { median: self.seconds, spread: self.spread, drift: 0.0, count: self.samples };
        let clock =
            self.clock.unwrap_or(if contender.is_resident() { Clock::Gpu } else { Clock::Host });
        Some(Row::new(self.case()?, contender, summary, clock, self.mismatches))
    }

    pub fn name(&self) -> String {
        let unknown =
            || format!("{:?}", (self.length, &self.dtype, self.op_name(), &self.contender));
        self.row().map_or_else(unknown, |row| row.name())
    }

    pub fn uses_gpu(&self) -> bool {
        Contender::with_id(&self.contender).is_some_and(Contender::uses_gpu)
    }

    pub fn is_in(&self, selection: &Selection) -> bool {
        let Selection { ops, dtypes, sizes, is_cpu_only, .. } = selection;
        (ops.is_empty() || ops.iter().any(|op| op.name() == self.op_name()))
            && (dtypes.is_empty() || dtypes.iter().any(|dtype| dtype.name() == self.dtype))
            && (sizes.is_empty() || sizes.contains(&self.length))
            && !(*is_cpu_only && self.uses_gpu())
    }
}

impl SavedRun {
    pub fn read(path: &Path) -> Result<Self> {
        let file = path.display().to_string();
        let text = saved_json::read_text(path)
            .map_err(|error| bad_input!("cannot read the baseline {file}: {error}"))?;
        let run = Self::parse(&text).map_err(|cause| {
            bad_input!("{file} is not a baseline: {cause}\n  make one with: vecadd bench --json > baseline.json")
        })?;
        Ok(Self { file, ..run })
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let document: serde_json::Value =
            serde_json::from_str(text).map_err(|error| error.to_string())?;
        saved_json::require_schema(document["schema"].as_u64())?;
        let run = Self::deserialize(document).map_err(|error| error.to_string())?;
        if run.rows.iter().any(|row| row.seconds <= 0.0 || row.spread < 0.0 || row.length == 0) {
            return Err("a row has an impossible time, spread or length".into());
        }
        if run.cases().next().is_none() { Err("it has no rows".into()) } else { Ok(run) }
    }

    /// With repeats.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        self.rows.iter().filter_map(SavedRow::case)
    }

    /// Whether the GPU is needed to measure the selected rows again.
    pub fn needs_gpu(&self, selection: &Selection) -> bool {
        self.rows.iter().any(|row| row.is_in(selection) && row.uses_gpu())
    }
}
