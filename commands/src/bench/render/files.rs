//! The files that one run can write, beside what it prints.

use super::{chart, csv, text};
use crate::bench::BenchReport;
use crate::cli::output::{self, Shown};
use crate::shared::OutputFile;
use anyhow::Result;
use clap::Args;
use std::path::{Path, PathBuf};
use vecadd_arrays::{Name, bad_input};

#[derive(Args)]
pub struct Files {
    /// Also write the JSON document to a file
    #[arg(long, value_name = "FILE")]
    json_file: Option<PathBuf>,

    /// Also write the rows as CSV to a file
    #[arg(long, value_name = "FILE")]
    csv_file: Option<PathBuf>,

    /// Also write the report as Markdown to a file
    #[arg(long, value_name = "FILE")]
    markdown_file: Option<PathBuf>,

    /// Also draw a chart
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

impl Files {
    /// Before the measuring, so that a bad name costs no time. None may replace a run that is read.
    pub fn create(&self, [baseline, from]: [Option<&Path>; 2]) -> Result<[Option<OutputFile>; 4]> {
        if let Some(path) = &self.plot
            && path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("svg"))
        {
            return Err(bad_input!("--plot draws SVG, so {} should end in .svg", Name::of(path)));
        }
        let paths = [&self.json_file, &self.csv_file, &self.markdown_file, &self.plot]
            .map(Option::as_deref);
        let flags =
            ["--json-file", "--csv-file", "--markdown-file", "--plot", "--baseline", "--from"];
        output::require_distinct(flags.into_iter().zip(paths.into_iter().chain([baseline, from])))?;
        let [json, csv, markdown, chart] =
            paths.map(|path| path.map(OutputFile::create).transpose());
        Ok([json?, csv?, markdown?, chart?])
    }
}

/// One that cannot be written does not stop the others.
pub fn write(files: [Option<OutputFile>; 4], shown: &Shown<BenchReport>) -> Result<()> {
    let [json, csv, markdown, mut chart] = files;
    if chart.is_some() && !shown.report.verified {
        output::notice(chart::NOT_DRAWN);
        // An older chart would pass for this run's, so the notice takes its place.
        chart = chart.filter(OutputFile::replaces_a_file);
    }
    [
        json.map(|file| file.commit_with(&output::to_json(shown)?)),
        csv.map(|file| file.commit_with(&csv::render(shown.report)?)),
        markdown.map(|file| file.commit_with(&text::markdown(shown))),
        chart.map(|file| file.commit_with(&chart::draw(shown.report)?)),
    ]
    .into_iter()
    .flatten()
    .collect()
}
