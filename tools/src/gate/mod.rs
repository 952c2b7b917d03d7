//! The gate for GPU runners.
//!
//! A fault sticks to its process's context, and a hung driver call cannot be cancelled. So the
//! calling process never calls the driver: a worker process lists the GPUs, and one more checks each.

mod bandwidth;
mod chain;
mod fleet;
mod floor;
mod protocol;
mod report;
mod soak;
mod sums;
mod supervisor;
mod transfers;
mod worker;

pub use fleet::Gate;
pub use floor::Floor;
pub use protocol::{Figures, Flaw, Settings};
pub use report::{CheckReport, GpuReport};
pub use worker::serve;
