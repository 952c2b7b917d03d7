//! Compares what was saved, with no measuring: two runs of `bench`, or any number of reports of `check`.

pub mod command;
mod fleet;
mod hosts;
mod ranking;
pub mod render;
mod runs;
mod saved_checks;

pub use fleet::{FleetReport, Named};
pub use ranking::{Model, RankedGpu};
pub use runs::{CompareReport, compare_runs};
pub use saved_checks::SavedChecks;
