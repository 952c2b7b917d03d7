//! The report's files. However the command ends, none of them is left green from an earlier run.

use super::{junit, prometheus};
use crate::cli::output;
use anyhow::Result;
use clap::Args;
use clap_lex::OsStrExt;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use vecadd_commands::check::CheckReport;
use vecadd_commands::shared::{Exit, OutputFile, Problem, bad_input};

#[derive(Args)]
pub struct ReportFiles {
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also write metrics, as a text file for Prometheus's node_exporter
    #[arg(long, value_name = "FILE")]
    prometheus: Option<PathBuf>,
}

impl ReportFiles {
    /// For the start, since a job may be killed. A pipe would get both reports, so it gets only the last.
    pub fn mark_unfinished(&self) -> Result<()> {
        let marked = match &self.junit {
            Some(path) if self.junit == self.prometheus && is_no_pipe(path) => {
                Err(bad_input!("--junit and --prometheus both name {}", path.display()))
            }
            _ => self.write_unfinished(),
        };
        // The one that can be written says that the check failed, and not that it is running.
        marked.inspect_err(|error| _ = self.write(&CheckReport::failed(Problem::from(error))))
    }

    fn write_unfinished(&self) -> Result<()> {
        let report = CheckReport::failed(Problem::new(
            "interrupted",
            Exit::Failed,
            "the check did not finish",
        ));
        self.write_each(
            is_no_pipe,
            [junit::render(&report)?, prometheus::render_unfinished(&report)],
        )
    }

    pub fn write(&self, report: &CheckReport) -> Result<()> {
        self.write_each(|_| true, [junit::render(report)?, prometheus::render(report)])
    }

    /// One that cannot be written does not stop the other.
    fn write_each(&self, is_wanted: impl Fn(&Path) -> bool, texts: [String; 2]) -> Result<()> {
        let files = [&self.junit, &self.prometheus].into_iter().zip(texts);
        let wanted = files
            .filter_map(|(path, text)| Some((path.as_ref().filter(|path| is_wanted(path))?, text)));
        wanted
            .map(|(path, text)| OutputFile::create(path)?.commit_with(&text))
            .fold(Ok(()), Result::and)
    }
}

fn is_no_pipe(path: &Path) -> bool {
    path.is_file() || path.is_dir() || !path.exists()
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
    let [junit, prometheus] = ["--junit", "--prometheus"]
        .map(|flag| value_of(flag).filter(|path| !path.as_os_str().is_empty()));
    if let Err(error) = (ReportFiles { junit, prometheus }).write(&CheckReport::failed(problem)) {
        output::fail(&error, false);
    }
}
