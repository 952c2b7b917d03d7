//! What more than one command uses.

pub mod data;
pub mod dtype;
pub(crate) mod host_memory;
pub mod identity;
pub mod measure;
pub mod nvml;
pub mod output_file;
pub mod problem;
pub mod progress;
pub mod units;
pub mod value;
pub mod visible;
