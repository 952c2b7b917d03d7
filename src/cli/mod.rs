//! The command line. Each command parses its flags, has `vecadd_commands` do the work, and renders
//! the result as text or JSON.

mod add;
mod args;
mod bench;
mod check;
mod common;
mod compare;
mod device;
mod devices;
mod new;
mod only;
mod out_of_memory;
mod output;
mod parse;
mod progress;
mod run;
mod toolchain;

use anyhow::Result;
use args::Command;
use common::Common;
use vecadd_commands::shared::{Exit, bad_input};

pub fn main() -> Exit {
    if std::env::args_os().skip(1).eq([check::WORKER_ARGUMENT]) {
        return check::work();
    }
    vecadd_platform::process::prepare_program();
    match args::parse() {
        Ok((command, common)) => {
            dispatch(command, &common).unwrap_or_else(|error| output::fail(&error, common.json))
        }
        Err(error) => output::usage(&error).map_or(Exit::Success, |problem| {
            check::fail_on_usage_error(problem);
            Exit::BadInput
        }),
    }
}

fn dispatch(command: Command, common: &Common) -> Result<Exit> {
    match command {
        Command::Run(options) => run::main(&options, common),
        Command::Add(options) => add::main(&options, common),
        Command::Bench(options) => bench::main(&options, common),
        Command::Compare(options) => compare::main(&options, common),
        Command::Check(options) => check::main(&options, common),
        Command::Devices => devices::main(common),
        Command::New(options) => new::main(&options, common),
        Command::Toolchain(action) => toolchain::main(action, common),
        Command::Completions { .. } if common.json => {
            Err(bad_input!("completions prints a script, so it takes no --json"))
        }
        Command::Completions { shell } => {
            output::print(&args::completions(shell)).map(|()| Exit::Success)
        }
    }
}
