//! `vecadd new`: a project of the user's own, copied from starter/.

use crate::cli::common::Common;
use crate::cli::output::{self, Report};
use crate::embedded::Starter;
use crate::new::{self, Created, Source};
use anyhow::Result;
use clap::{Args, ValueEnum};
use std::fmt::{self, Formatter};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use vecadd_arrays::{Exit, bad_input};

#[derive(Clone, Copy, ValueEnum)]
enum Compiler {
    /// rustc_codegen_nvvm: Rust 1.63, after `vecadd toolchain setup`
    Nvvm,
    /// Rust's own PTX back end: today's Rust and `no_std` crates, after `rustup component add rust-src`
    Rustc,
}

#[derive(Args)]
pub struct Options {
    /// The project's folder, which must be new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Where the project gets vecadd from [default: the checkout that this is run in]
    #[arg(long, value_name = "PATH|GIT-URL")]
    source: Option<String>,

    /// What compiles the kernels for the GPU
    #[arg(long, value_enum, default_value = "nvvm")]
    compiler: Compiler,

    /// Add an example that makes the kernel a PyTorch operator
    #[arg(long)]
    pytorch: bool,
}

pub fn main(options: &Options, common: &Common, starter: &Starter) -> Result<Exit> {
    let (for_compiler, kernels) = match options.compiler {
        Compiler::Nvvm => (starter.for_nvvm, starter.kernels.into()),
        Compiler::Rustc => (starter.for_rustc, starter.kernels.replace(" by Rust 1.63", "")),
    };
    let operator = if options.pytorch { starter.operator } else { &[] };
    let template =
        [starter.project, for_compiler, &[("kernels/src/lib.rs", &kernels)], operator].concat();
    let find_source = || match &options.source {
        Some(text) => Source::parse(text),
        None => {
            std::env::current_dir().ok().and_then(|here| Source::around(&here)).unwrap_or_else(ask)
        }
    };
    output::show(&new::create(&options.folder, &template, find_source)?, common.json)
}

fn ask() -> Result<Source> {
    let mut answer = String::new();
    if io::stdin().is_terminal() {
        output::to_stderr(
            "Where should the project get vecadd from? Give a checkout's path, or a git address:",
        );
        io::stdin().read_line(&mut answer)?;
    }
    match answer.trim() {
        "" => Err(bad_input!(
            "the project needs to know where vecadd comes from\n  give --source a checkout's path or a git address, or run this in a checkout"
        )),
        text => Source::parse(text),
    }
}

impl Report for Created {
    const COMMAND: &str = "new";

    fn exit(&self) -> Exit {
        Exit::Success
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { folder, name, source, .. } = self;
        writeln!(f, "wrote the project {name} in {folder}, with vecadd from {source}")?;
        writeln!(f, "go there and try `cargo run`; the kernels are in kernels/src/lib.rs")
    }
}
