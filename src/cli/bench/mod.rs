//! `vecadd bench`: whether, and from what size, the GPU pays.

mod csv;
mod plot;
mod table;

use crate::cli::common::Common;
use crate::cli::progress::Bars;
use crate::cli::{device, output, parse};
use anyhow::Result;
use clap::Args;
use std::path::PathBuf;
use vecadd_host::internal::Dtype;
use vecadd_tools::bench::{Baseline, Selection, sweep};
use vecadd_tools::dtype;
use vecadd_tools::output_file::OutputFile;
use vecadd_tools::problem::{Exit, bad_input};

#[derive(Args)]
pub struct Options {
    /// Lengths to measure [default: the baseline's, or 2^10, 2^12 ... 2^28, cut to what fits]
    #[arg(long, value_name = "LEN,...", value_delimiter = ',', value_parser = positive_length)]
    sizes: Vec<usize>,

    /// Types to measure [default: the baseline's, or f32]
    #[arg(long, value_name = "T,...", value_delimiter = ',', value_parser = dtype::parse)]
    dtype: Vec<Dtype>,

    /// Print the rows as CSV
    #[arg(long)]
    csv: bool,

    /// Also draw a chart
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    /// Exit with 1 if slower than this earlier --json output, beyond the noise
    #[arg(long, value_name = "FILE.json")]
    baseline: Option<PathBuf>,
}

fn positive_length(text: &str) -> Result<usize, String> {
    parse::length(text)
        .and_then(|len| if len > 0 { Ok(len) } else { Err("an empty add has no speed".into()) })
}

pub fn main(options: &Options, common: &Common) -> Result<Exit> {
    if options.csv && common.json {
        return Err(bad_input!("--csv and --json both print to standard output: choose one"));
    }
    if let Some(path) = &options.plot
        && path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("svg"))
    {
        return Err(bad_input!("--plot draws SVG, so {} should end in .svg", path.display()));
    }
    let baseline = options.baseline.as_deref().map(Baseline::read).transpose()?;
    let plot_file = options.plot.as_deref().map(OutputFile::create).transpose()?;
    let backend = device::open(common)?;
    let selection = Selection { sizes: options.sizes.clone(), dtype: options.dtype.clone() };
    let report = sweep(&selection, device::as_gpu(&backend), baseline.as_ref(), &Bars)?;

    for warning in &report.warnings {
        output::to_stderr(format_args!("warning: {warning}"));
    }
    let plotted = plot_file.map_or(Ok(()), |file| file.commit_with(&plot::draw(&report)?));
    if options.csv {
        output::print(&csv::render(&report)?)?;
        output::to_stderr(table::Verdict(&report));
    } else {
        output::show(&report, common.json)?;
    }
    // The figures are out by now, so a chart that cannot be written does not lose them.
    Ok(plotted.map_or_else(|error| output::fail(&error, false), |()| report.exit()))
}
