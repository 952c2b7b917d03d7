//! The real binary, on the fake driver.

mod add;
mod bench;
mod check;
#[path = "../common/command.rs"]
mod command;
mod compare;
mod completions;
mod diagnosis;
mod machine;
mod new;
mod run;
mod toolchain;
