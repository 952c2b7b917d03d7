//! `vecadd toolchain`: runs the scripts of toolchain/, which are embedded.

use crate::cli::common::Common;
use crate::cli::output::{self, Report};
use anyhow::{Context, Result, anyhow};
use clap::Subcommand;
use serde::Serialize;
use std::ffi::OsString;
use std::fmt::{self, Formatter};
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;
use vecadd_arrays::{Exit, bad_input};
use vecadd_build::internal::{Scripts, require_supported_system};

#[derive(Subcommand)]
pub enum Action {
    /// Install the compiler for kernels, in VECADD_TOOLCHAIN_DIR or ~/.cache/vecadd/toolchain
    Setup {
        /// Unpack this archive, in place of building the compiler
        #[arg(long, value_name = "FILE|URL", requires = "sha256")]
        from: Option<OsString>,

        /// The archive's checksum, which `pack` prints
        #[arg(long, value_name = "CHECKSUM", requires = "from")]
        sha256: Option<OsString>,
    },
    /// Put the installed compiler in an archive, from which other machines set up quickly
    Pack {
        #[arg(value_name = "FILE.tar.gz")]
        archive: PathBuf,
    },
}

/// The script has already said all that there is to say.
#[derive(Serialize)]
struct Done {
    action: &'static str,
}

pub fn main(action: Action, common: &Common) -> Result<Exit> {
    require_supported_system()
        .map_err(|why| bad_input!("{why}\n  the PTX that it makes there runs on every system"))?;
    let (script, arguments) = match action {
        Action::Setup { from: Some(from), sha256: Some(sum) } => {
            ("setup", vec!["--from".into(), from, "--sha256".into(), sum])
        }
        Action::Setup { .. } => ("setup", Vec::new()),
        Action::Pack { archive } => ("pack", vec![archive.into()]),
    };
    let scripts =
        Scripts::unpack().context("writing the toolchain's scripts to a temporary folder")?;
    let progress = if common.json { io::stderr().into() } else { Stdio::inherit() };
    let mut child = scripts
        .command(script)
        .args(arguments)
        // With these, the script ends and removes its folder if a signal ends this process.
        .env("VECADD_SCRIPTS_ARE_TEMPORARY", "1")
        .stdin(Stdio::piped())
        .stdout(progress)
        .stderr(Stdio::piped())
        .spawn()
        .context("the kernel toolchain needs bash")?;
    // Notices are passed on at once. From the first error on, the lines are this command's own error.
    let mut error = String::new();
    for line in child.stderr.take().into_iter().flat_map(|said| BufReader::new(said).split(b'\n')) {
        let line = String::from_utf8_lossy(&line?).into_owned();
        if error.is_empty() && !line.starts_with("error: ") {
            output::to_stderr(line);
        } else {
            error += &(line + "\n");
        }
    }
    // `wait` would close it, which the script takes for our end.
    let _lifeline = child.stdin.take();
    let status = child.wait()?;
    let error = error
        .trim()
        .strip_prefix("error: ")
        .map_or(format!("{script} ended with {status}"), String::from);
    match status.code() {
        Some(0) => output::show(&Done { action: script }, common.json),
        Some(2) => Err(bad_input!("{error}")),
        _ => Err(anyhow!(error)),
    }
}

impl Report for Done {
    const COMMAND: &str = "toolchain";

    fn exit(&self) -> Exit {
        Exit::Success
    }

    fn write_text(&self, _: &mut Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
