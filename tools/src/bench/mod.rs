//! Finds whether, and from what size, the GPU pays.

mod comparison;
mod conclusions;
mod contender;
mod fixture;
mod machine;
mod op;
mod report;
mod row;
mod saved;
mod selection;
mod sizes;
mod sweep;
mod two_runs;
mod warnings;
mod workload;

pub use comparison::Comparison;
pub use conclusions::{BreakEven, Conclusion};
pub use contender::Contender;
pub use fixture::Ceilings;
pub use machine::GpuState;
pub use op::Op;
pub use report::BenchReport;
pub use row::Row;
pub use saved::SavedRun;
pub use selection::Selection;
pub use sweep::sweep;
pub use two_runs::{CompareReport, compare_runs};
pub use workload::Workload;
