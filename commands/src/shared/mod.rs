//! What more than one command uses.

mod identity;
mod inputs;
pub mod nvml;
mod output_file;
pub(crate) mod saved_json;
pub(crate) mod threads;
pub mod visible;

pub use {identity::*, inputs::*, output_file::*};

/// The version of every JSON document. Within it, fields are added but never changed or removed.
pub const SCHEMA: u32 = 1;
