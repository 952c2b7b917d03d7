//! Finds whether, and from what size, the GPU pays.

pub(crate) mod comparison;
mod conclusions;
mod contender;
mod differences;
mod fixture;
mod machine;
mod op;
mod replay;
mod report;
pub(crate) mod row;
pub(crate) mod saved;
pub(crate) mod selection;
mod sizes;
mod sweep;
mod warnings;
mod workload;

pub use comparison::{Change, Comparison, Verdict};
pub use conclusions::{BreakEven, Conclusion, Crossing};
pub use contender::Contender;
pub use fixture::Ceilings;
pub use machine::{GpuState, Machine};
pub use op::Op;
pub use report::BenchReport;
pub use row::Row;
pub use saved::SavedRun;
pub use selection::Selection;
pub use sweep::sweep;
pub use workload::Workload;
