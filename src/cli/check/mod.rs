//! `vecadd check`: a gate for GPU runners.

mod junit;
mod text;

use crate::cli::common::Common;
use crate::cli::progress::Bars;
use crate::cli::{device, output, parse};
use anyhow::Result;
use clap::Args;
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use vecadd_tools::gate::{self, CheckReport, Floor, Gate, Settings};
use vecadd_tools::output_file::OutputFile;
use vecadd_tools::problem::{Exit, Problem};

/// The only argument of a worker. It is no part of the command line that users have.
pub const WORKER_ARGUMENT: &str = "--internal-check-worker";

#[derive(Args)]
pub struct Options {
    /// Fail if an add's bandwidth is below this: GB/s, or a share of the card's peak such as 80%
    #[arg(long, value_name = "GBPS|PERCENT%", allow_negative_numbers = true)]
    min_bandwidth: Option<Floor>,

    /// Then soak most of the free memory for this long, such as 60s or 5m
    #[arg(long = "for", value_name = "DURATION", value_parser = parse::duration)]
    soak: Option<Duration>,

    /// Fail a GPU whose checks take longer than this, or whose soak stalls for this long
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = parse::duration)]
    timeout: Duration,

    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub fn main(options: &Options, common: &Common) -> Result<Exit> {
    let write_junit = |report: &CheckReport| match &options.junit {
        Some(path) => OutputFile::create(path)?.commit_with(&junit::render(report)?),
        None => Ok(()),
    };
    // Red from the start, so that a job that is killed cannot leave an earlier green report.
    // A pipe would get both reports, so it gets only the last.
    if options.junit.as_ref().is_some_and(|path| path.is_file() || path.is_dir() || !path.exists())
    {
        write_junit(&CheckReport::failed(Problem::new(
            "interrupted",
            Exit::Failed,
            "the check did not finish",
        )))?;
    }
    let report = check(options, common).unwrap_or_else(CheckReport::failed);
    if let Some(problem) = report.error.as_ref().filter(|_| common.json) {
        output::to_stderr(format_args!("error: {}", problem.message));
    }
    let written = write_junit(&report);
    let exit = output::show(&report, common.json)?;
    Ok(written.map_or_else(|error| Exit::gravest([exit, output::fail(&error, false)]), |()| exit))
}

fn check(options: &Options, common: &Common) -> Result<CheckReport, Problem> {
    let only = device::one_or_all(common, "check").map_err(|error| Problem::from(&error))?;
    let ptx = device::read_ptx(common).map_err(|error| Problem::from(&error))?;
    let settings = Settings { ptx, floor: options.min_bandwidth, soak: options.soak };
    let worker = &|| {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(WORKER_ARGUMENT);
        Ok(command)
    };
    Gate { only, settings, timeout: options.timeout, worker }.check(&Bars)
}

/// The whole life of a worker process.
pub fn work() -> Exit {
    gate::serve(&mut io::stdin().lock(), &mut io::stdout().lock(), &device::open_gpu)
}
