//! The gate for GPU runners.
//!
//! A fault sticks to its process's context, and a hung driver call cannot be cancelled. So the calling
//! process never calls the driver or NVML. For each GPU, one child process runs the tests, and another
//! asks NVML, which can then still say what went wrong when the first has died.
//!
//! The children only measure. `judge` turns what they saw into findings.

mod all_gpus;
pub(crate) mod command;
mod figures;
mod finding;
mod floor;
mod judge;
mod monitor;
mod process;
mod protocol;
pub(crate) mod render;
mod report;
mod supervisor;
mod worker;

pub use all_gpus::Gate;
pub use figures::{Figures, Flaw, SoakFigures};
pub use finding::{Action, Finding, Status};
pub use floor::Floor;
pub use judge::{
    LINK_SHARE_OF_PEERS, MEMORY_SHARE_OF_PEERS, MOST_PERCENT_OF_PEAK, Machine, Policy, Scope,
    all_kinds, is_for_desktops, most_link_gb_per_s, warning_kinds,
};
pub use protocol::Settings;
pub use report::{CheckReport, GpuReport};
pub use supervisor::Observations;
pub use worker::serve;
