//! The work behind the `vecadd` command. Everything here returns values and prints nothing; the
//! binary parses the flags and renders the results.
//!
//! This crate's interface is internal to vecadd and changes without notice.
#![allow(missing_docs, reason = "most public items are reports, whose fields docs/ describes")]

pub mod add;
pub mod bench;
pub mod check;
pub mod compare;
pub mod devices;
pub mod new;
pub mod run;
pub mod shared;

/// The version of every JSON document. Within it, fields are added but never changed or removed.
pub const SCHEMA: u32 = 1;
