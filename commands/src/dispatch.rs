//! Starts the command that was asked for.

use crate::args::{self, Command};
use crate::cli::common::Common;
use crate::cli::output;
use crate::embedded::Embedded;
use crate::{add, bench, check, compare, devices, new, run, toolchain};
use anyhow::Result;
use vecadd_arrays::{Exit, bad_input};

pub fn main(embedded: &Embedded) -> Exit {
    if std::env::args_os().skip(1).eq([check::command::WORKER_ARGUMENT]) {
        return check::command::work(embedded);
    }
    vecadd_platform::process::prepare_program();
    match args::parse() {
        Ok((command, common)) => dispatch(command, &common, embedded)
            .unwrap_or_else(|error| output::fail(&error, common.json)),
        Err(error) => output::usage(&error).map_or(Exit::Success, |problem| {
            check::render::files::fail_on_usage_error(problem);
            Exit::BadInput
        }),
    }
}

fn dispatch(command: Command, common: &Common, embedded: &Embedded) -> Result<Exit> {
    match command {
        Command::Run(options) => run::command::main(&options, common, embedded),
        Command::Add(options) => add::main(&options, common, embedded),
        Command::Bench(options) => bench::command::main(&options, common, embedded),
        Command::Compare(options) => compare::command::main(&options, common),
        Command::Check(options) => check::command::main(&options, common),
        Command::Devices => devices::command::main(common),
        Command::New(options) => new::command::main(&options, common, &embedded.starter),
        Command::Toolchain(action) => toolchain::main(action, common),
        Command::Completions { .. } if common.json => {
            Err(bad_input!("completions prints a script, so it takes no --json"))
        }
        Command::Completions { shell } => {
            output::print(&args::completions(shell)).map(|()| Exit::Success)
        }
    }
}
