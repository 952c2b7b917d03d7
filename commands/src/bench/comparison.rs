//! Compares measured rows with a saved run.

use super::differences;
use super::machine::Machine;
use super::row::Row;
use super::saved::{SavedRow, SavedRun};
use serde::Serialize;
use std::collections::HashSet;
use vecadd_arrays::measure::uncertainty_of_median;
use vecadd_arrays::{Exit, Name, bad_input};

/// Runs differ by more than the samples within one do, so this much is always allowed: for work
/// that the GPU's memory bounds, and for work that the host's state sways.
const DEVICE_BOUND_ALLOWANCE: f64 = 0.05;
const HOST_BOUND_ALLOWANCE: f64 = 0.25;
/// A launch shorter than this is mostly the host's time.
const DEVICE_BOUND_SECONDS: f64 = 20e-6;
/// The noise is this many standard errors of the two medians.
const ERRORS_ALLOWED: f64 = 2.5;
/// A run's samples share the machine's state, so more than this many say no more about another run.
const MOST_TELLING_SAMPLES: usize = 30;
/// No noise excuses more.
const MOST_ALLOWANCE: f64 = 0.5;

#[derive(Serialize)]
pub struct Comparison {
    pub file: Name,
    pub rows_compared: usize,
    pub rows_not_measured: usize,
    /// Those of the unmeasured rows that were asked for.
    pub rows_missing: Vec<String>,
    pub hardware_differences: Vec<String>,
    pub settings_differences: Vec<String>,
    pub slowdowns: Vec<Change>,
    pub speedups: Vec<Change>,
    pub inconclusive: Vec<Change>,
}

/// A row, beside the saved one that measured the same.
#[derive(Serialize)]
pub struct Change {
    pub row: Row,
    pub baseline_seconds: f64,
    /// Negative if it is faster.
    pub percent_slower: f64,
    pub percent_allowed: f64,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Slower,
    Faster,
    Unchanged,
    /// The noise could hide a change, or explain the one that was seen.
    Inconclusive,
}

impl Change {
    /// Whether it is slower, or noise may be hiding that it is.
    pub fn is_suspect(&self) -> bool {
        self.verdict != Verdict::Unchanged && self.percent_slower > 100.0 * DEVICE_BOUND_ALLOWANCE
    }
}

impl Comparison {
    pub fn exit(&self) -> Exit {
        let incomplete = (!self.rows_missing.is_empty()).then_some(Exit::Failed);
        Exit::gravest(incomplete.into_iter().chain([Exit::verdict(self.slowdowns.is_empty())]))
    }
}

fn uncertainty(row: &Row) -> f64 {
    uncertainty_of_median(row.spread, row.samples.clamp(3, MOST_TELLING_SAMPLES))
}

impl SavedRun {
    /// Wrong sums may have come at any speed.
    pub fn require_verified(&self) -> anyhow::Result<()> {
        if self.rows.iter().all(|row| row.mismatches == 0) {
            return Ok(());
        }
        Err(bad_input!(
            "{} is not a baseline: some of its results were wrong\n  run vecadd check, and measure again on a sound machine",
            self.file
        ))
    }

    /// A comparison of nothing could not fail, so it is refused with this.
    pub(super) fn nothing_in_common(&self) -> anyhow::Error {
        bad_input!(
            "{} has none of this run's rows\n  leave out --op, --sizes, --dtype, --only and --device to measure its own",
            self.file
        )
    }

    pub(crate) fn change(&self, row: &Row) -> Option<Change> {
        let old = self.known_rows.get(&row.key())?;
        let is_device_bound = row.contender.is_resident() && old.seconds >= DEVICE_BOUND_SECONDS;
        let least = if is_device_bound { DEVICE_BOUND_ALLOWANCE } else { HOST_BOUND_ALLOWANCE };
        let noise = ERRORS_ALLOWED * uncertainty(old).hypot(uncertainty(row));
        let allowed = noise.clamp(least, MOST_ALLOWANCE);
        let change = (row.seconds / old.seconds).max(old.seconds / row.seconds) - 1.0;
        let verdict = match change > allowed {
            true if row.seconds > old.seconds => Verdict::Slower,
            true => Verdict::Faster,
            false if change > least || noise > allowed => Verdict::Inconclusive,
            false => Verdict::Unchanged,
        };
        Some(Change {
            row: row.clone(),
            baseline_seconds: old.seconds,
            percent_slower: 100.0 * (row.seconds / old.seconds - 1.0),
            percent_allowed: 100.0 * allowed,
            verdict,
        })
    }

    /// `None` if no row is in both. A saved row that `was_asked_for` and has no new one is missing.
    pub(crate) fn compare(
        &self,
        rows: &[Row],
        machine: &Machine,
        was_asked_for: impl Fn(&SavedRow) -> bool,
    ) -> Option<Comparison> {
        let measured: HashSet<_> = rows.iter().map(Row::key).collect();
        let is_measured =
            |old: &&SavedRow| old.row().is_some_and(|old| measured.contains(&old.key()));
        let judged = |verdict| {
            rows.iter()
                .filter_map(|row| self.change(row))
                .filter(|it| it.verdict == verdict)
                .collect()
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
            hardware_differences: differences::in_hardware(&self.machine, machine),
            settings_differences: differences::in_settings(&self.machine, machine),
            slowdowns: judged(Verdict::Slower),
            speedups: judged(Verdict::Faster),
            inconclusive: judged(Verdict::Inconclusive),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;
    use vecadd_arrays::measure::Contender::{self, *};

    fn verdict(contender: Contender, old_seconds: f64, ratio: f64, spread: f64) -> Verdict {
        let row = Row { spread, ..Row::made_up(contender, 8, old_seconds * ratio) };
        SavedRun::made_up(&[Row::made_up(contender, 8, old_seconds)]).change(&row).unwrap().verdict
    }

    #[test]
    fn only_a_change_beyond_the_noise_counts_and_noise_excuses_only_so_much() {
        for (contender, seconds, spread, ratios, verdicts) in [
            (Tuned, 1e-3, 0.0, [1.06, 1.04, 0.1], [Slower, Unchanged, Faster]),
            (Tuned, 1e-3, 0.1, [1.2, 1.15, 1.0], [Slower, Inconclusive, Unchanged]),
            (CpuLoop, 1e-3, 0.16, [1.45, 1.27, 1.0], [Slower, Inconclusive, Unchanged]),
            (Tuned, 1e-3, 0.9, [1.51, 1.49, 1.0], [Slower, Inconclusive, Inconclusive]),
            (Tuned, 1e-6, 0.0, [1.3, 1.2, 0.9], [Slower, Unchanged, Unchanged]),
            (CpuLoop, 1e-3, 0.0, [1.3, 1.2, 0.7], [Slower, Unchanged, Faster]),
        ] {
            assert_eq!(ratios.map(|ratio| verdict(contender, seconds, ratio, spread)), verdicts);
        }
    }
}
