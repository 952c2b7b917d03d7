//! What `bench` is asked to measure, and how to show it.

use super::render::files::Files;
use crate::bench::Selection;
use crate::cli::common::Common;
use crate::cli::only::Only;
use crate::cli::parse;
use clap::Args;
use std::path::PathBuf;
use vecadd_arrays::measure::Op;
use vecadd_arrays::{Fill, dtype};
use vecadd_host::element::Dtype;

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

    #[command(flatten)]
    only: Only,

    /// Take at least this many samples of each row
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(3..=10_000))]
    samples: u16,

    /// The inputs: random, ramp (i and 2i+1), or two constants A,B
    #[arg(long, default_value = "random", allow_hyphen_values = true)]
    fill: Fill,

    /// Let the GPU compress the arrays: regular data then passes the memory's peak, and random data gains nothing
    #[arg(long)]
    compress: bool,

    /// Show every row, in place of the short table
    #[arg(long)]
    pub all_rows: bool,

    /// Print the rows as CSV
    #[arg(long)]
    pub csv: bool,

    /// Print the report as Markdown
    #[arg(long)]
    pub markdown: bool,

    #[command(flatten)]
    pub files: Files,

    /// Exit with 1 if slower than this earlier --json output, beyond the noise
    #[arg(long, value_name = "FILE.json")]
    pub baseline: Option<PathBuf>,

    /// Measure nothing, and show this earlier --json output
    #[arg(long, value_name = "FILE.json", conflicts_with_all = ["baseline", "samples", "fill", "compress"])]
    pub from: Option<PathBuf>,
}

impl Options {
    pub fn selection(&self, common: &Common) -> Selection {
        Selection {
            ops: self.op.concat(),
            dtypes: self.dtype.clone(),
            sizes: self.sizes.clone(),
            fewest_samples: self.samples.into(),
            fill: self.fill.clone(),
            compress: self.compress,
            ..self.only.selection(common)
        }
    }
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
