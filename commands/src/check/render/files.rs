//! The report's files. However the command ends, none of them is left green from an earlier run.

use super::{junit, prometheus};
use crate::check::CheckReport;
use crate::cli::output::{self, is_stream};
use crate::shared::OutputFile;
use anyhow::Result;
use clap::Args;
use clap_lex::OsStrExt;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use vecadd_arrays::{Exit, Problem};

#[derive(Args)]
pub struct ReportFiles {
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also write metrics, as a text file for Prometheus's node_exporter
    #[arg(long, value_name = "FILE")]
    prometheus: Option<PathBuf>,

    /// Also write the JSON document to a file
    #[arg(long, value_name = "FILE")]
    json_file: Option<PathBuf>,
}

const FLAGS: [&str; 3] = ["--junit", "--prometheus", "--json-file"];

impl ReportFiles {
    /// For the start, since a job may be killed. A pipe would get both reports, so it gets only the last.
    pub fn mark_unfinished(&self) -> Result<()> {
        let unfinished = Problem::new("interrupted", Exit::Failed, "the check did not finish");
        output::require_distinct(FLAGS.into_iter().zip(self.paths()))
            .and_then(|()| self.write_each(&CheckReport::failed(unfinished), false))
            // Those that can be written say that the check failed, and not that it is running.
            .inspect_err(|error| _ = self.write(&CheckReport::failed(Problem::from(error))))
    }

    pub fn write(&self, report: &CheckReport) -> Result<()> {
        self.write_each(report, true)
    }

    fn paths(&self) -> [Option<&Path>; 3] {
        [&self.junit, &self.prometheus, &self.json_file].map(Option::as_deref)
    }

    /// One that cannot be written does not stop the others.
    fn write_each(&self, report: &CheckReport, has_finished: bool) -> Result<()> {
        let [junit, metrics, json] =
            self.paths().map(|path| path.filter(|path| has_finished || !is_stream(path)));
        let write = |path: &Path, text: String| {
            let written = OutputFile::create(path).and_then(|file| file.commit_with(&text));
            if written.is_err() && !report.passed && path.is_file() {
                // On a full disk, the old file's own room may do. An empty file is not green either.
                let _ = fs::write(path, text).or_else(|_| fs::write(path, ""));
            }
            written
        };
        [
            junit.map(|path| write(path, junit::render(report)?)),
            metrics.map(|path| write(path, prometheus::render(report, path, has_finished))),
            json.map(|path| write(path, output::to_json(report)?)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// Makes the files red when the command line was refused. They are looked for among its bare words.
pub fn fail_on_usage_error(problem: Problem) {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    if !words.iter().any(|word| word == "check") {
        return;
    }
    let value_of = |flag: &str| {
        words.iter().enumerate().find_map(|(place, word)| match word.strip_prefix(flag)? {
            rest if rest.is_empty() => {
                words.get(place + 1).filter(|next| !next.starts_with("-")).map(PathBuf::from)
            }
            rest => rest.strip_prefix("=").map(PathBuf::from),
        })
    };
    let [junit, prometheus, json_file] =
        FLAGS.map(|flag| value_of(flag).filter(|path| !path.as_os_str().is_empty()));
    if let Err(error) =
        (ReportFiles { junit, prometheus, json_file }).write(&CheckReport::failed(problem))
    {
        output::fail(&error, false);
    }
}
