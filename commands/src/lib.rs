//! The `vecadd` command. Each subcommand has a folder, with its flags, its work and its reports.
//!
//! A debug build does not optimise this crate, so loops over elements belong in `vecadd-arrays`.
//!
//! This crate's interface is internal to vecadd and changes without notice.
#![allow(missing_docs, reason = "most public items are reports, whose fields docs/ describes")]

mod add;
mod args;
pub mod bench;
pub mod check;
mod cli;
mod compare;
mod devices;
mod dispatch;
mod embedded;
mod new;
mod run;
mod shared;
mod toolchain;

pub use cli::out_of_memory::ReportingAllocator;
pub use dispatch::main;
pub use embedded::{Embedded, Starter};
