//! Finds whether, and from what size, the GPU pays.

mod baseline;
mod conclusions;
mod contender;
mod machine;
mod report;
mod rig;
mod row;
mod sizes;
mod sweep;
mod warnings;

pub use baseline::Baseline;
pub use conclusions::{BreakEven, Conclusion};
pub use contender::Contender;
pub use report::BenchReport;
pub use rig::Ceilings;
pub use row::Row;
pub use sweep::{Selection, sweep};
