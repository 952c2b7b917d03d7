//! The work behind the `vecadd` command. Everything here returns values and prints nothing; the
//! binary parses the flags and renders the results.
//!
//! This crate's interface is internal to vecadd and changes without notice.
#![allow(missing_docs, reason = "most public items are reports, whose fields docs/ describes")]

// One for each command.
pub mod bench;
pub mod devices;
pub mod files;
pub mod gate;
pub mod project;
pub mod run;

// What they share.
pub mod data;
pub mod dtype;
mod host_memory;
pub mod identity;
pub mod measure;
pub mod nvml;
pub mod output_file;
pub mod problem;
pub mod progress;
pub mod units;
pub mod value;
pub mod visible;

/// The version of every JSON document. Within it, fields are added but never changed or removed.
pub const SCHEMA: u32 = 1;
