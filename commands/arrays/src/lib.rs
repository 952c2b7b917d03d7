//! What vecadd's commands do to every element, and all that they time. It is optimised even in a debug build, so
//! other code belongs in `vecadd-commands`, which is far quicker to compile.
//!
//! An array is bytes and a [`Dtype`](vecadd_host::element::Dtype). Only the innermost loops are compiled for each type.
//!
//! This crate's interface is internal to vecadd and changes without notice.
#![allow(missing_docs, reason = "the names say most of it, and no user sees them")]

pub mod add;
mod bytes;
pub mod data;
pub mod dtype;
pub mod files;
mod fill;
pub mod host_memory;
pub mod measure;
mod name;
mod problem;
mod progress;
pub mod units;
mod value;
pub mod verification;

pub use {bytes::*, fill::*, name::*, problem::*, progress::*};
