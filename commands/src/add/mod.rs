//! `vecadd add`: the sum of two files.

mod report;
mod sink;
mod text_flags;

use crate::cli::common::Common;
use crate::cli::output::{self, Report};
use crate::cli::progress::Bars;
use crate::cli::{device, out_of_memory};
use crate::embedded::Embedded;
use anyhow::Result;
use clap::ValueHint::FilePath;
use report::AddReport;
use sink::Sink;
use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::PathBuf;
use text_flags::TextFlags;
use vecadd_arrays::files::{ArrayType, FileSum, ReadOptions, is_standard};
use vecadd_arrays::{Exit, Name, Progress, Unwatched, bad_input};

#[derive(clap::Args)]
#[group(id = "add")]
pub struct Options {
    /// A .npy, .csv, .tsv, .txt, .bin or .raw file, or - for standard input
    #[arg(value_hint = FilePath)]
    a: PathBuf,

    /// Another, of the same shape
    #[arg(value_hint = FilePath)]
    b: PathBuf,

    /// Write the sums here, in the format that its extension names [default: print them]
    #[arg(short, long, value_name = "OUT", value_hint = FilePath)]
    output: Option<PathBuf>,

    /// The type to add in, such as f32 or complex64 [default: as NumPy promotes]
    #[arg(long, value_name = "T", value_parser = ArrayType::parse)]
    dtype: Option<ArrayType>,

    /// The type of the elements in raw binary inputs, which are little-endian
    #[arg(long, value_name = "T", value_parser = ArrayType::parse)]
    raw_dtype: Option<ArrayType>,

    /// Also compare every sum with the CPU reference
    #[arg(long)]
    verify: bool,

    #[command(flatten, next_help_heading = "Options for text inputs")]
    text: TextFlags,
}

pub fn main(options: &Options, common: &Common, embedded: &Embedded) -> Result<Exit> {
    if is_standard(&options.a) && is_standard(&options.b) {
        return Err(bad_input!("standard input can be only one of the two inputs"));
    }
    out_of_memory::report_as_error(common.json);
    let (mut sink, format) = Sink::open(options.output.as_deref(), common.json)?;
    let mut notices = Vec::new();
    let reading = ReadOptions {
        raw_dtype: options.raw_dtype,
        text: (&options.text).into(),
        output: options.output.clone(),
    };
    let prepared = FileSum::prepare(
        [&options.a, &options.b],
        &reading,
        options.dtype,
        format,
        &mut notices,
        &Bars,
    )
    .and_then(|sum| Ok((sum, device::open(common, embedded)?)));
    // A file that is added to itself is read twice.
    let mut seen = HashSet::new();
    notices.retain(|notice| seen.insert(notice.clone()));
    // After the word on which device is used, and before an error that they may explain.
    notices.iter().for_each(output::notice);
    let (sum, backend) = prepared?;

    if let (Sink::File(file), Some(bytes)) = (&sink, sum.output_bytes()) {
        file.reserve(bytes)?;
    }
    let shares_terminal = matches!(sink, Sink::StandardOutput) && std::io::stdout().is_terminal();
    let progress: &dyn Progress = if shares_terminal { &Unwatched } else { &Bars };
    let verify = options.verify;
    let Some(mismatches) = sum.write(&backend, verify, &mut |bytes| sink.write(bytes), progress)?
    else {
        return Ok(Exit::Success);
    };

    let gpu = device::as_gpu(&backend);
    let is_written = mismatches.count == 0 && matches!(sink, Sink::File(_));
    let report = AddReport {
        backend: if gpu.is_some() { "gpu" } else { "cpu" },
        device: gpu.map_or("the CPU".into(), |gpu| {
            format!("GPU {} ({})", gpu.ordinal(), Name::of(gpu.name()))
        }),
        dtype: sum.array_type().to_string(),
        shape: sum.shape().clone(),
        length: sum.shape().len(),
        output: options.output.as_ref().filter(|_| is_written).map(Name::of),
        notices,
        verified: verify.then_some(mismatches.count == 0),
        mismatches: verify.then_some(mismatches.count),
        first_mismatches: mismatches.first,
    };
    // The output may be an input, and Windows does not replace a file that is open.
    drop(sum);
    finish(sink, &report, common.json)
}

fn finish(sink: Sink, report: &AddReport, json: bool) -> Result<Exit> {
    let (is_right, is_stream) = (report.exit() == Exit::Success, sink.is_stream());
    match sink {
        Sink::Json(values) if is_right => {
            return report.print_with_values(values).map(|()| Exit::Success);
        }
        Sink::File(file) if is_right => file.commit()?,
        _ => {}
    }
    if is_stream && !json {
        output::to_stderr(report.to_text().trim_end());
        return Ok(report.exit());
    }
    output::show(report, json)
}
