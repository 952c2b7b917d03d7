//! `vecadd bench`: how many times faster the GPU is than the CPU, and from what size.

use super::options::Options;
use super::render::{csv, files, text};
use crate::bench::{BenchReport, SavedRun, Selection, sweep};
use crate::cli::common::Common;
use crate::cli::output::{self, Shown};
use crate::cli::{device, progress::Bars};
use crate::embedded::Embedded;
use anyhow::{Context, Result};
use std::path::Path;
use vecadd_arrays::{Exit, Name, bad_input, escaped};

pub fn main(options: &Options, common: &Common, embedded: &Embedded) -> Result<Exit> {
    if [options.csv, options.markdown, common.json].into_iter().filter(|&it| it).count() > 1 {
        return Err(bad_input!(
            "--csv, --json and --markdown all print to standard output: choose one\n  \
             --csv-file, --json-file and --markdown-file write the others"
        ));
    }
    let files = options.files.create([options.baseline.as_deref(), options.from.as_deref()])?;
    let selection = options.selection(common);
    let report = &match &options.from {
        Some(path) => reopen(path, &selection)?,
        None => measure(&selection, options.baseline.as_deref(), common, embedded)?,
    };

    for warning in &report.warnings {
        output::to_stderr(format_args!("warning: {}", escaped(warning)));
    }
    let shown = Shown { report, has_every_row: options.all_rows };
    let written = files::write(files, &shown);
    if options.csv {
        output::print(&csv::render(report)?)?;
        output::to_stderr(text::verdict(report).join("\n"));
    } else if options.markdown {
        output::print(&text::markdown(&shown))?;
    } else {
        output::show(&shown, common.json)?;
    }
    // The figures are out by now, so a file that cannot be written does not lose them.
    let failure = written.err().map(|error| output::fail(&error, false));
    Ok(Exit::gravest(failure.into_iter().chain([report.exit()])))
}

fn reopen(path: &Path, selection: &Selection) -> Result<BenchReport> {
    let report = SavedRun::read(path)?.report(selection);
    if report.rows.is_empty() {
        return Err(bad_input!("{} has none of the rows that were asked for", Name::of(path)));
    }
    Ok(report)
}

fn measure(
    asked: &Selection,
    baseline: Option<&Path>,
    common: &Common,
    embedded: &Embedded,
) -> Result<BenchReport> {
    let baseline = baseline.map(SavedRun::read).transpose()?;
    let selection = &baseline.as_ref().map_or_else(|| asked.clone(), |old| old.narrow(asked));
    let backend = match baseline.as_ref().filter(|old| old.needs_gpu(selection)) {
        Some(old) => device::open_without_fallback(common, embedded).with_context(|| {
            format!("{} has GPU rows, which only --device cpu leaves out", old.file)
        })?,
        None if selection.contenders.iter().any(|it| it.uses_gpu()) => {
            device::open_without_fallback(common, embedded)?
        }
        None => device::open(common, embedded)?,
    };
    sweep(selection, device::as_gpu(&backend), embedded.load_plain, baseline.as_ref(), &Bars)
}
