//! Reads the JSON of an earlier run.
//!
//! A saved run must open in every later release. So this reads only the fields that it needs, by
//! name, and has a default for each that the first release lacked.

use super::machine::Machine;
use super::row::{Case, LEAST_SECONDS, Row};
use super::selection::Selection;
use crate::shared::{Inputs, saved_json};
use anyhow::Result;
use serde::Deserialize;
use std::collections::HashMap;
use std::path::Path;
use vecadd_arrays::measure::{Ceilings, Clock, Contender, Op, Summary};
use vecadd_arrays::{Name, bad_input, dtype};

/// No operation takes a day, and figures that are worked out from less stay finite.
const MOST_SECONDS: f64 = 1e5;

#[derive(Deserialize)]
pub struct SavedRun {
    #[serde(flatten)]
    pub machine: Machine,
    #[serde(flatten)]
    pub inputs: Inputs,
    pub created: Option<String>,
    version: Option<String>,
    only: Option<Vec<String>>,
    pub(super) ceilings: Option<Ceilings>,
    #[serde(default)]
    pub(super) warnings: Vec<String>,
    pub(crate) rows: Vec<SavedRow>,
    pub(super) baseline: Option<SavedComparison>,
    #[serde(skip)]
    pub(crate) known_rows: HashMap<(Case, Contender), Row>,
    #[serde(skip)]
    pub file: Name,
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
    pub(super) mismatches: usize,
    clock: Option<Clock>,
    least_seconds: Option<f64>,
    greatest_seconds: Option<f64>,
}

/// What a saved run said of its baseline.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SavedComparison {
    pub file: Name,
    pub rows_compared: usize,
    pub rows_not_measured: usize,
    pub rows_missing: Vec<String>,
    pub hardware_differences: Vec<String>,
    pub settings_differences: Vec<String>,
    pub slowdowns: Vec<SavedChange>,
    pub speedups: Vec<SavedChange>,
    pub inconclusive: Vec<SavedChange>,
}

#[derive(Deserialize)]
pub struct SavedChange {
    pub row: SavedRow,
    pub baseline_seconds: f64,
    pub percent_slower: f64,
    pub percent_allowed: f64,
}

impl SavedComparison {
    fn rows(&self) -> impl Iterator<Item = &SavedRow> {
        [&self.slowdowns, &self.speedups, &self.inconclusive]
            .into_iter()
            .flatten()
            .map(|it| &it.row)
    }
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
            Summary { spread: self.spread, count: self.samples, ..Summary::of(&[self.seconds]) };
        let clock =
            self.clock.unwrap_or(if contender.is_resident() { Clock::Gpu } else { Clock::Host });
        let row = Row::new(self.case()?, contender, summary, clock, self.mismatches);
        Some(Row {
            least_seconds: self.least_seconds,
            greatest_seconds: self.greatest_seconds,
            ..row
        })
    }

    fn is_possible(&self) -> bool {
        let times = [self.least_seconds, Some(self.seconds), self.greatest_seconds];
        times.iter().flatten().all(|seconds| (LEAST_SECONDS..MOST_SECONDS).contains(seconds))
            && self.spread >= 0.0
            && self.length > 0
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
        let Selection { ops, dtypes, sizes, contenders, .. } = selection;
        (ops.is_empty() || ops.iter().any(|op| op.name() == self.op_name()))
            && (dtypes.is_empty() || dtypes.iter().any(|dtype| dtype.name() == self.dtype))
            && (sizes.is_empty() || sizes.contains(&self.length))
            && Contender::with_id(&self.contender)
                .map_or(contenders.is_empty(), |it| selection.has(it))
    }
}

impl SavedRun {
    pub fn read(path: &Path) -> Result<Self> {
        let file = Name::of(path);
        let text = saved_json::read_text(path)
            .map_err(|error| bad_input!("cannot read the baseline {file}: {error}"))?;
        let run = Self::parse(&text).map_err(|cause| {
            bad_input!("{file} is not a baseline: {cause}\n  make one with: vecadd bench --json > baseline.json")
        })?;
        Ok(Self { file, ..run })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let document: serde_json::Value =
            serde_json::from_str(text).map_err(|error| error.to_string())?;
        saved_json::require_schema(document["schema"].as_u64())?;
        let mut run = Self::deserialize(document).map_err(|error| error.to_string())?;
        if !run
            .rows
            .iter()
            .chain(run.baseline.iter().flat_map(SavedComparison::rows))
            .all(SavedRow::is_possible)
        {
            return Err("a row has an impossible time, spread or length".into());
        }
        run.machine.measured_by = run.machine.measured_by.or(run.version.take());
        // Of two that measure one thing, the first counts.
        let known = run.rows.iter().rev().filter_map(SavedRow::row);
        run.known_rows = known.map(|row| (row.key(), row)).collect();
        if run.cases().next().is_none() { Err("it has no rows".into()) } else { Ok(run) }
    }

    #[cfg(test)]
    pub fn made_up(rows: &[Row]) -> Self {
        let document = serde_json::json!({ "schema": 1, "cpu": { "name": "" }, "rows": rows });
        Self::parse(&document.to_string()).unwrap()
    }

    /// What was asked for, with this run's own `--only` if no other was given.
    pub fn narrow(&self, asked: &Selection) -> Selection {
        let mut selection = asked.clone();
        if asked.contenders.is_empty() {
            selection
                .contenders
                .extend(self.only.iter().flatten().filter_map(|id| Contender::with_id(id)));
        }
        selection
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
