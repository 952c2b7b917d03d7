//! Compares two saved runs of `bench`.

use crate::bench::comparison::{Change, Comparison};
use crate::bench::row::Row;
use crate::bench::saved::{SavedRow, SavedRun};
use crate::bench::selection::Selection;
use crate::shared::Inputs;
use anyhow::Result;
use serde::Serialize;
use std::collections::HashSet;
use vecadd_arrays::{Exit, Name, Problem, bad_input};

#[derive(Serialize)]
pub struct CompareReport {
    pub old: RunName,
    pub new: RunName,
    /// The same in both runs.
    #[serde(flatten)]
    pub inputs: Inputs,
    /// As `bench --baseline OLD` would have given it, had it measured NEW.
    pub baseline: Comparison,
    pub changes: Vec<Change>,
    /// Whether every output of the new run was right.
    pub verified: bool,
}

#[derive(Serialize)]
pub struct RunName {
    pub file: Name,
    pub created: Option<String>,
}

impl CompareReport {
    pub fn exit(&self) -> Exit {
        Exit::gravest([self.baseline.exit(), Exit::verdict(self.verified)])
    }
}

pub fn compare_runs(old: &SavedRun, new: &SavedRun, asked: &Selection) -> Result<CompareReport> {
    old.require_verified()?;
    let selection = new.narrow(asked);
    new.inputs.require_as_in(&old.inputs, &old.file)?;

    if old.needs_gpu(&selection) && !new.needs_gpu(&selection) {
        let message = format!(
            "{} has GPU rows, and {} has none\n  to compare the CPU's rows alone, give --device cpu",
            old.file, new.file
        );
        return Err(Problem::new("no_gpu", Exit::NoGpu, message).into());
    }
    let mut rows = new.report(&selection).rows;
    rows.retain(|row| selection.has(row.contender));
    let cases: HashSet<_> = new.cases().collect();
    let contenders: HashSet<_> = rows.iter().map(|row| row.contender).collect();
    // The new run chose its operations, types and sizes. One with no date is from the first
    // release, which had fewer contenders.
    let was_asked_for = |saved: &SavedRow| {
        let is_known_there =
            |old: Row| new.created.is_some() || contenders.contains(&old.contender);
        saved.is_in(&selection)
            && saved.case().is_some_and(|case| cases.contains(&case))
            && saved.row().is_none_or(is_known_there)
    };
    let baseline = old.compare(&rows, &new.machine, was_asked_for).ok_or_else(|| {
        bad_input!(
            "{} and {} have no row in common\n  measure the same operations, types and sizes",
            old.file,
            new.file
        )
    })?;
    let name = |run: &SavedRun| RunName { file: run.file.clone(), created: run.created.clone() };
    Ok(CompareReport {
        old: name(old),
        new: name(new),
        inputs: new.inputs.clone(),
        baseline,
        changes: rows.iter().filter_map(|row| old.change(row)).collect(),
        verified: rows.iter().all(|row| row.mismatches == 0),
    })
}
