//! `vecadd check`: a gate for GPU runners.

#[cfg(test)]
#[path = "../../../tests/recorded/check.rs"]
mod recorded;

use super::render::{files::ReportFiles, github};
use crate::check::{self, CheckReport, Floor, Gate, Policy, Settings};
use crate::cli::common::Common;
use crate::cli::progress::Bars;
use crate::cli::{device, output, parse};
use crate::embedded::Embedded;
use anyhow::Result;
use clap::Args;
use clap::builder::{FalseyValueParser, PossibleValuesParser};
use std::io::{self, BufReader};
use std::process::Command;
use std::time::Duration;
use vecadd_arrays::{Exit, Name, Problem, bad_input};

/// The only argument of a worker. It is no part of the command line that users have.
pub const WORKER_ARGUMENT: &str = "--internal-check-worker";

#[derive(Args)]
pub struct Options {
    /// Make warnings fail, with exit code 1
    #[arg(long)]
    strict: bool,

    /// Let these kinds of warning pass, where they are normal for the machine
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', hide_possible_values = true, value_parser = PossibleValuesParser::new(check::warning_kinds()))]
    allow: Vec<String>,

    /// Fail, with exit code 4, if a check of these kinds is skipped
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', hide_possible_values = true, value_parser = PossibleValuesParser::new(check::all_kinds()))]
    require: Vec<String>,

    /// Exit with 3 unless this many GPUs are visible
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    expect_gpus: Option<u16>,

    /// Fail if an add's bandwidth is below this: GB/s, or a share of the card's peak such as 70%
    #[arg(long, value_name = "GBPS|PERCENT%", allow_negative_numbers = true)]
    min_bandwidth: Option<Floor>,

    /// Fail if the link to the host is slower than this either way: GB/s, or a share of its peak such as 50%
    #[arg(long, value_name = "GBPS|PERCENT%", allow_negative_numbers = true)]
    min_link: Option<Floor>,

    /// Then soak most of the free memory for this long, such as 60s or 5m
    #[arg(long = "for", value_name = "DURATION", value_parser = parse::duration)]
    soak: Option<Duration>,

    /// Fail a GPU whose checks take longer than this, or whose soak stalls for this long
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = parse::duration)]
    timeout: Duration,

    /// What the reports call this machine [default: its host name]
    #[arg(long, value_name = "NAME", env = "VECADD_HOST")]
    host: Option<String>,

    /// Also write annotations and a step summary for GitHub Actions
    #[arg(long, env = "VECADD_GITHUB", value_parser = FalseyValueParser::new())]
    github: bool,

    #[command(flatten)]
    files: ReportFiles,
}

impl Options {
    fn settings(&self, ptx: Option<String>) -> Settings {
        Settings { ptx, floor: self.min_bandwidth, soak: self.soak }
    }

    /// A check that is not made at all is not skipped, so `--require` would let it by.
    fn refuse_idle_requirements(&self) -> Result<()> {
        for (kind, flag, is_given) in [
            ("gpu_count", "--expect-gpus", self.expect_gpus.is_some()),
            ("memory_floor", "--min-bandwidth", self.min_bandwidth.is_some()),
            ("link_floor", "--min-link", self.min_link.is_some()),
            ("soak_coverage", "--for", self.soak.is_some()),
            ("soak_sag", "--for", self.soak.is_some()),
        ] {
            if !is_given && self.policy().requires(kind) {
                return Err(bad_input!("--require {kind} needs {flag}, which makes that check"));
            }
        }
        Ok(())
    }

    fn policy(&self) -> Policy {
        Policy {
            is_strict: self.strict,
            allowed: self.allow.clone(),
            required: self.require.clone(),
            expected_gpus: self.expect_gpus.map(usize::from),
            link_floor: self.min_link,
        }
    }
}

pub fn main(options: &Options, common: &Common) -> Result<Exit> {
    options.files.mark_unfinished()?;
    let report =
        check(options, common).unwrap_or_else(|error| CheckReport::failed(Problem::from(&error)));
    if let Some(problem) = report.error.as_ref().filter(|_| common.json) {
        output::to_stderr(format_args!("error: {}", problem.message));
    }
    let mut written = options.files.write(&report);
    if options.github {
        written = written.and(github::publish(&report));
    }
    let exit = output::show(&report, common.json)?;
    Ok(written.map_or_else(|error| Exit::gravest([exit, output::fail(&error, false)]), |()| exit))
}

fn check(options: &Options, common: &Common) -> Result<CheckReport> {
    options.refuse_idle_requirements()?;
    let only = device::one_or_all(common, "check")?;
    let (settings, policy) = (options.settings(device::read_ptx(common)?), options.policy());
    let worker = &|| {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(WORKER_ARGUMENT);
        Ok(command)
    };
    let (is_chosen_by_environment, timeout) = (common.is_device_exported, options.timeout);
    let host = options.host.as_ref().map(Name::of);
    Ok(Gate { host, only, is_chosen_by_environment, settings, policy, timeout, worker }
        .check(&Bars))
}

/// The whole life of a worker process.
pub fn work(embedded: &Embedded) -> Exit {
    check::serve(BufReader::new(io::stdin()), &mut io::stdout().lock(), &|ordinal, ptx| {
        device::open_gpu(embedded, ordinal, ptx)
    })
}
