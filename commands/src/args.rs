//! The commands.

use crate::cli::common::Common;
use crate::cli::output;
use crate::{add, bench, check, compare, new, run, toolchain};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

const EXIT_CODES: &str = "\
Exit codes:
  0  done, and verified where that was asked for
  1  a wrong result, slower than the floor, baseline or fleet, or a warning under --strict
  2  bad usage or bad input, including a size that cannot fit
  3  no usable GPU where one is required, or not as many as are expected
  4  the driver, the GPU or the operating system failed";

/// Adds two arrays on an NVIDIA GPU, with kernels written in Rust, and proves the result.
///
/// With no command, it does `run`.
#[derive(Parser)]
#[command(name = "vecadd", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "Options of run")]
    run: run::options::Options,
    #[command(flatten, next_help_heading = "Options of every command")]
    common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Add generated arrays, time it, and verify the result
    Run(run::options::Options),
    /// Add two arrays from files, as numpy.add would
    Add(add::Options),
    /// Measure the GPU against the CPU, and say from what size it pays
    Bench(bench::options::Options),
    /// Compare two saved runs of bench, or rank a fleet by its reports of check
    Compare(compare::command::Options),
    /// Check each GPU's results, speed and health
    Check(check::command::Options),
    /// List the driver and the GPUs
    Devices,
    /// Start a project for kernels of your own
    New(new::command::Options),
    /// Set up the compiler that edited kernels need
    #[command(subcommand)]
    Toolchain(toolchain::Action),
    /// Print the script that completes these commands in a shell
    Completions { shell: Shell },
}

pub fn parse() -> Result<(Command, Common), clap::Error> {
    let name_command = |name: &str| _ = output::COMMAND.set(name.into());
    let mut definition = Cli::command();
    let matches = definition.try_get_matches_from_mut(std::env::args_os()).inspect_err(|_| {
        // A command whose flags were refused is still named.
        let lenient = Cli::command().ignore_errors(true).try_get_matches();
        lenient.iter().flat_map(ArgMatches::subcommand_name).for_each(name_command);
    })?;
    name_command(matches.subcommand_name().unwrap_or("run"));
    // Before a command, a flag of the default `run` would be accepted and then ignored.
    let is_given = |flag: &&clap::Arg| {
        matches.try_contains_id(flag.get_id().as_str()).is_ok_and(|is_there| is_there)
            && matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    let misplaced = definition.get_arguments().filter(|flag| !flag.is_global_set()).find(is_given);
    if let (Some(command), Some(flag)) = (matches.subcommand_name(), misplaced) {
        let message = format!("'{flag}' cannot come before the command '{command}'");
        return Err(definition.error(ErrorKind::ArgumentConflict, message));
    }
    let cli = Cli::from_arg_matches(&matches)?;
    let is_device_exported = matches.value_source("device") == Some(ValueSource::EnvVariable);
    Ok((cli.command.unwrap_or(Command::Run(cli.run)), Common { is_device_exported, ..cli.common }))
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vecadd", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
