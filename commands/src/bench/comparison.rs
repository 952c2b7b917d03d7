//! Compares measured rows with a saved run.

use super::row::Row;
use super::saved::{Hardware, SavedRow, SavedRun};
use crate::shared::{Exit, bad_input};
use serde::Serialize;

/// Runs differ by more than the samples within one do, so this much is always allowed: for work
/// that the GPU's memory bounds, and for work that the host's state sways.
const DEVICE_BOUND_ALLOWANCE: f64 = 0.05;
const HOST_BOUND_ALLOWANCE: f64 = 0.25;
/// A launch shorter than this is mostly the host's time.
const DEVICE_BOUND_SECONDS: f64 = 20e-6;
const SPREADS_ALLOWED: f64 = 3.0;

#[derive(Serialize)]
pub struct Comparison {
    pub file: String,
    pub rows_compared: usize,
    pub rows_not_measured: usize,
    /// Those of the unmeasured rows that were asked for.
    pub rows_missing: Vec<String>,
    pub hardware_differences: Vec<String>,
    pub slowdowns: Vec<Change>,
}

/// A row, beside the saved one that measured the same.
#[derive(Serialize)]
pub struct Change {
    pub row: Row,
    pub baseline_seconds: f64,
    /// Negative if it is faster.
    pub percent_slower: f64,
    pub percent_allowed: f64,
}

impl Change {
    pub fn is_slowdown(&self) -> bool {
        self.percent_slower > self.percent_allowed
    }
}

impl Comparison {
    pub fn exit(&self) -> Exit {
        let incomplete = (!self.rows_missing.is_empty()).then_some(Exit::Failed);
        Exit::gravest(incomplete.into_iter().chain([Exit::verdict(self.slowdowns.is_empty())]))
    }
}

impl SavedRun {
    /// A comparison of nothing could not fail, so it is refused with this.
    pub(super) fn nothing_in_common(&self) -> anyhow::Error {
        bad_input!(
            "{} has none of this run's rows\n  leave out --op, --sizes, --dtype and --device to measure its own",
            self.file
        )
    }

    pub(crate) fn change(&self, row: &Row) -> Option<Change> {
        let old = self.rows.iter().filter_map(SavedRow::row).find(|old| old.measures_as(row))?;
        let is_device_bound = row.contender.is_resident() && old.seconds >= DEVICE_BOUND_SECONDS;
        let least = if is_device_bound { DEVICE_BOUND_ALLOWANCE } else { HOST_BOUND_ALLOWANCE };
        Some(Change {
            row: row.clone(),
            baseline_seconds: old.seconds,
            percent_slower: 100.0 * (row.seconds / old.seconds - 1.0),
            percent_allowed: 100.0 * least.max(SPREADS_ALLOWED * old.spread.hypot(row.spread)),
        })
    }

    /// `None` if no row is in both. A saved row that `was_asked_for` and has no new one is missing.
    pub(crate) fn compare(
        &self,
        rows: &[Row],
        hardware: &Hardware,
        was_asked_for: impl Fn(&SavedRow) -> bool,
    ) -> Option<Comparison> {
        let is_measured = |old: &&SavedRow| {
            old.row().is_some_and(|old| rows.iter().any(|row| row.measures_as(&old)))
        };
        let (compared, unmeasured): (Vec<_>, Vec<_>) = self.rows.iter().partition(is_measured);
        (!compared.is_empty()).then(|| Comparison {
            file: self.file.clone(),
            rows_compared: compared.len(),
            rows_not_measured: unmeasured.len(),
            rows_missing: unmeasured
                .into_iter()
                .filter(|old| was_asked_for(old))
                .map(SavedRow::name)
                .collect(),
            hardware_differences: differences(&self.hardware, hardware),
            slowdowns: rows
                .iter()
                .filter_map(|row| self.change(row))
                .filter(Change::is_slowdown)
                .collect(),
        })
    }
}

fn differences(old: &Hardware, new: &Hardware) -> Vec<String> {
    let gpu =
        |machine: &Hardware| machine.gpu.as_ref().map_or("none".into(), |gpu| gpu.name.clone());
    let cpu = |machine: &Hardware| match machine.cpu.threads.or(new.cpu.threads).or(old.cpu.threads)
    {
        Some(threads) => format!("{}, {threads} threads", machine.cpu.name),
        None => machine.cpu.name.clone(),
    };
    let parts = [("GPU", gpu(old), gpu(new)), ("CPU", cpu(old), cpu(new))];
    let differing = parts.into_iter().filter(|(_, was, is)| was != is);
    differing.map(|(part, was, is)| format!("the {part} was {was}, and is now {is}")).collect()
}

#[cfg(test)]
mod tests {
    use super::super::contender::Contender::{self, *};
    use super::*;

    fn is_slowdown(contender: Contender, old_seconds: f64, ratio: f64, spread: f64) -> bool {
        let row = Row { spread, ..Row::made_up(contender, 8, old_seconds * ratio) };
        let old = serde_json::json!({ "schema": 1, "cpu": { "name": "" }, "rows": [Row::made_up(contender, 8, old_seconds)] });
        SavedRun::parse(&old.to_string()).unwrap().change(&row).unwrap().is_slowdown()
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
