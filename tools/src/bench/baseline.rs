//! Compares a run with a stored one.
//!
//! Stored baselines must open in every later release. So this reads only the fields that it
//! needs, by name, and passes over rows that it does not know.

use super::machine::Machine;
use super::row::Row;
use crate::problem::bad_input;
use crate::{SCHEMA, dtype};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use vecadd_host::internal::Dtype;

/// Runs differ by more than the samples within one do, so this much is always allowed: for work
/// that the GPU's memory bounds, and for work that the host's state sways.
const DEVICE_BOUND_ALLOWANCE: f64 = 0.05;
const HOST_BOUND_ALLOWANCE: f64 = 0.25;
/// A launch shorter than this is mostly the host's time.
const DEVICE_BOUND_SECONDS: f64 = 20e-6;
const SPREADS_ALLOWED: f64 = 3.0;

const LARGEST_FILE: u64 = 64 << 20;

#[derive(Deserialize)]
pub struct Baseline {
    gpu: Option<Part>,
    cpu: Part,
    rows: Vec<StoredRow>,
    #[serde(skip)]
    file: String,
}

#[derive(Deserialize)]
struct Part {
    name: String,
    threads: Option<usize>,
}

#[derive(Deserialize)]
struct StoredRow {
    dtype: String,
    length: usize,
    contender: String,
    seconds: f64,
    spread: f64,
}

#[derive(Serialize)]
pub struct Comparison {
    pub file: String,
    pub rows_compared: usize,
    pub rows_not_measured: usize,
    pub hardware_differences: Vec<String>,
    pub slowdowns: Vec<Slowdown>,
}

#[derive(Serialize)]
pub struct Slowdown {
    pub row: Row,
    pub baseline_seconds: f64,
    pub percent_slower: f64,
    pub percent_allowed: f64,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let (file, mut text) = (path.display().to_string(), String::new());
        File::open(path)
            .and_then(|opened| opened.take(LARGEST_FILE).read_to_string(&mut text))
            .map_err(|error| bad_input!("cannot read the baseline {file}: {error}"))?;
        let baseline = Self::parse(&text).map_err(|cause| {
            bad_input!("{file} is not a baseline: {cause}\n  make one with: vecadd bench --json > baseline.json")
        })?;
        Ok(Self { file, ..baseline })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let document: serde_json::Value =
            serde_json::from_str(text).map_err(|error| error.to_string())?;
        match document["schema"].as_u64() {
            Some(schema) if schema == u64::from(SCHEMA) => {}
            Some(schema) => {
                return Err(format!("its schema is {schema}, and this version reads {SCHEMA}"));
            }
            None => return Err("it has no schema".into()),
        }
        let baseline = Self::deserialize(document).map_err(|error| error.to_string())?;
        if baseline.rows.iter().any(|row| row.seconds <= 0.0 || row.spread < 0.0 || row.length == 0)
        {
            return Err("a row has an impossible time, spread or length".into());
        }
        if baseline.dtypes().is_empty() { Err("it has no rows".into()) } else { Ok(baseline) }
    }

    pub fn dtypes(&self) -> Vec<Dtype> {
        self.rows.iter().filter_map(|row| dtype::parse(&row.dtype).ok()).collect()
    }

    pub fn lengths(&self, dtype: Dtype) -> Vec<usize> {
        self.rows.iter().filter(|row| row.dtype == dtype.name()).map(|row| row.length).collect()
    }

    /// A comparison of nothing could not fail, so it is refused.
    pub fn require_overlap(&self, mut cases: impl Iterator<Item = (Dtype, usize)>) -> Result<()> {
        if cases.any(|(dtype, len)| self.lengths(dtype).contains(&len)) {
            Ok(())
        } else {
            Err(self.nothing_in_common())
        }
    }

    fn nothing_in_common(&self) -> anyhow::Error {
        bad_input!(
            "{} has none of this run's rows\n  leave out --sizes and --dtype to measure its own",
            self.file
        )
    }

    fn find(&self, row: &Row) -> Option<&StoredRow> {
        let key = (row.dtype, row.length, row.contender.id());
        self.rows.iter().find(|old| (old.dtype.as_str(), old.length, old.contender.as_str()) == key)
    }

    pub fn slowdown(&self, row: &Row) -> Option<Slowdown> {
        let old = self.find(row)?;
        let is_device_bound = row.contender.is_resident() && old.seconds >= DEVICE_BOUND_SECONDS;
        let least = if is_device_bound { DEVICE_BOUND_ALLOWANCE } else { HOST_BOUND_ALLOWANCE };
        let allowed = least.max(SPREADS_ALLOWED * old.spread.hypot(row.spread));
        let slower = row.seconds / old.seconds - 1.0;
        (slower > allowed).then(|| Slowdown {
            row: row.clone(),
            baseline_seconds: old.seconds,
            percent_slower: 100.0 * slower,
            percent_allowed: 100.0 * allowed,
        })
    }

    pub fn compare(&self, rows: &[Row], machine: &Machine) -> Result<Comparison> {
        let rows_compared = rows.iter().filter_map(|row| self.find(row)).count();
        if rows_compared == 0 {
            return Err(self.nothing_in_common());
        }
        let (gpu, cpu) = (machine.gpu.as_ref(), &machine.cpu);
        let old_threads = self.cpu.threads.unwrap_or(cpu.threads);
        let parts = [
            (
                "GPU",
                self.gpu.as_ref().map_or("none", |gpu| &gpu.name).into(),
                gpu.map_or("none", |gpu| &gpu.name).into(),
            ),
            (
                "CPU",
                format!("{}, {old_threads} threads", self.cpu.name),
                format!("{}, {} threads", cpu.name, cpu.threads),
            ),
        ];
        let differing = parts.into_iter().filter(|(_, was, is): &(_, String, String)| was != is);
        Ok(Comparison {
            file: self.file.clone(),
            rows_compared,
            rows_not_measured: self.rows.len() - rows_compared,
            hardware_differences: differing
                .map(|(part, was, is)| format!("the {part} was {was}, and is now {is}"))
                .collect(),
            slowdowns: rows.iter().filter_map(|row| self.slowdown(row)).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::contender::Contender::{self, *};
    use super::*;

    fn is_slowdown(contender: Contender, old_seconds: f64, ratio: f64, spread: f64) -> bool {
        let row = Row { spread, ..Row::made_up(contender, 8, old_seconds * ratio) };
        let old = serde_json::json!({ "schema": 1, "cpu": { "name": "" }, "rows": [Row::made_up(contender, 8, old_seconds)] });
        Baseline::parse(&old.to_string()).unwrap().slowdown(&row).is_some()
    }

    #[test]
    fn only_a_slowdown_beyond_the_noise_counts() {
        assert!(is_slowdown(Tuned, 1e-3, 1.06, 0.0) && !is_slowdown(Tuned, 1e-3, 1.04, 0.0));
        assert!(is_slowdown(Tuned, 1e-3, 1.35, 0.1) && !is_slowdown(Tuned, 1e-3, 1.25, 0.1));
        assert!(is_slowdown(Tuned, 1e-6, 1.3, 0.0) && !is_slowdown(Tuned, 1e-6, 1.2, 0.0));
        assert!(is_slowdown(CpuLoop, 1e-3, 1.3, 0.0) && !is_slowdown(CpuLoop, 1e-3, 1.2, 0.0));
        assert!(!is_slowdown(Tuned, 1e-3, 0.1, 0.0));
    }
}
