//! Launches: their configuration, their limits, their arguments, and the loaded PTX that they run.

mod bound;
mod configuration;
mod division;
mod fitting;
mod kernels;
mod limits;
mod operands;
mod operation;
mod program;
mod records;
mod signatures;
mod tuning;

pub use configuration::{Kernel, Launch};
pub(crate) use {
    bound::*, configuration::*, division::*, fitting::*, limits::*, operands::*, operation::*,
    program::*,
};
pub use {kernels::Kernels, program::Build};
