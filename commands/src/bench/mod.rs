//! Finds whether, and from what size, the GPU pays.

pub(crate) mod command;
pub(crate) mod comparison;
mod conclusions;
mod differences;
mod machine;
pub(crate) mod options;
#[cfg(test)]
#[path = "../../../tests/recorded/bench.rs"]
mod recorded;
mod render;
mod replay;
mod report;
pub(crate) mod row;
pub(crate) mod saved;
pub(crate) mod selection;
mod sizes;
mod sweep;
mod warnings;

pub use comparison::{Change, Comparison, Verdict};
pub use conclusions::{BreakEven, Conclusion, Crossing};
pub use machine::{GpuState, Machine};
pub use report::BenchReport;
pub use row::Row;
pub use saved::SavedRun;
pub use selection::Selection;
pub use sweep::sweep;
