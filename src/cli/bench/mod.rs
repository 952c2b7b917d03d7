//! `vecadd bench`: whether, and from what size, the GPU pays.

mod answer;
mod csv;
mod plot;
#[cfg(test)]
#[path = "../../../tests/recorded/bench.rs"]
mod recorded;
mod table;
mod text;

use crate::cli::common::{Choice, Common};
use crate::cli::progress::Bars;
use crate::cli::{device, output, parse};
use anyhow::{Context, Result};
use clap::Args;
use std::path::PathBuf;
use vecadd_commands::bench::{Op, SavedRun, Selection, sweep};
use vecadd_commands::shared::{Exit, Fill, OutputFile, bad_input, dtype};
use vecadd_host::base::Dtype;

#[derive(Args)]
pub struct Options {
    /// copy, scale, add, triad, dot, or all [default: the baseline's, or add]
    #[arg(long, value_name = "OP,...", value_delimiter = ',', value_parser = operations)]
    op: Vec<&'static [Op]>,

    /// Lengths to measure [default: the baseline's, or 2^10, 2^12 ... 2^28, cut to what fits]
    #[arg(long, value_name = "LEN,...", value_delimiter = ',', value_parser = positive_length)]
    sizes: Vec<usize>,

    /// Types to measure [default: the baseline's, or f32]
    #[arg(long, value_name = "T,...", value_delimiter = ',', value_parser = dtype::parse)]
    dtype: Vec<Dtype>,

    /// The inputs: random, ramp (i and 2i+1), or two constants A,B
    #[arg(long, default_value = "random", allow_hyphen_values = true)]
    fill: Fill,

    /// Let the GPU compress the arrays: regular data then passes the memory's peak, and random data gains nothing
    #[arg(long)]
    compress: bool,

    /// Show every row, in place of the short table
    #[arg(long)]
    all_rows: bool,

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

fn operations(text: &str) -> Result<&'static [Op], String> {
    let name = text.trim().to_ascii_lowercase();
    let one = Op::ALL.chunks(1).find(|op| op[0].name() == name);
    let found = one.or((name == "all").then_some(&Op::ALL));
    found.ok_or_else(|| format!("give all, or any of {}", Op::ALL.map(Op::name).join(", ")))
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
    let baseline = options.baseline.as_deref().map(SavedRun::read).transpose()?;
    let plot_file = options.plot.as_deref().map(OutputFile::create).transpose()?;
    let selection = Selection {
        ops: options.op.concat(),
        dtypes: options.dtype.clone(),
        sizes: options.sizes.clone(),
        fill: options.fill.clone(),
        compress: options.compress,
        is_cpu_only: common.device == Some(Choice::Cpu),
    };
    let backend = match baseline.as_ref().filter(|old| old.needs_gpu(&selection)) {
        Some(old) => device::open_without_fallback(common).with_context(|| {
            format!("{} has GPU rows, which only --device cpu leaves out", old.file)
        })?,
        None => device::open(common)?,
    };
    let report =
        sweep(&selection, device::as_gpu(&backend), device::load_plain, baseline.as_ref(), &Bars)?;

    for warning in &report.warnings {
        output::to_stderr(format_args!("warning: {warning}"));
    }
    let plotted = plot_file.map_or(Ok(()), |file| file.commit_with(&plot::draw(&report)?));
    if options.csv {
        output::print(&csv::render(&report)?)?;
        output::to_stderr(text::verdict(&report));
    } else {
        output::show(
            &output::Shown { report: &report, has_every_row: options.all_rows },
            common.json,
        )?;
    }
    // The figures are out by now, so a chart that cannot be written does not lose them.
    Ok(plotted.map_or_else(|error| output::fail(&error, false), |()| report.exit()))
}
