//! `vecadd compare`: two saved runs of `bench`, or a fleet's reports of `check`.

use crate::bench::SavedRun;
use crate::cli::common::Common;
use crate::cli::only::Only;
use crate::cli::output::{self, Shown};
use crate::compare::{FleetReport, SavedChecks, compare_runs};
use anyhow::Result;
use std::path::PathBuf;
use vecadd_arrays::{Exit, bad_input};

#[derive(clap::Args)]
#[group(id = "compare")]
pub struct Options {
    /// The JSON of two runs of bench, the older first, or of any number of runs of check
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,

    /// Show every row or GPU, and not only those that stand out
    #[arg(long)]
    all_rows: bool,

    #[command(flatten)]
    only: Only,
}

pub fn main(options: &Options, common: &Common) -> Result<Exit> {
    let (checks, has_every_row) = (SavedChecks::read(&options.files), options.all_rows);
    if checks.has_any() {
        return output::show(
            &Shown { report: &FleetReport::new(checks), has_every_row },
            common.json,
        );
    }
    let [old, new] = &options.files[..] else {
        let cause = checks.first_refusal().unwrap_or_default();
        return Err(bad_input!(
            "compare takes reports of check, or exactly two runs of bench{cause}"
        ));
    };
    let (old, new) = (SavedRun::read(old)?, SavedRun::read(new)?);
    let report = compare_runs(&old, &new, &options.only.selection(common))?;
    output::show(&Shown { report: &report, has_every_row }, common.json)
}
