//! Launches: their configuration, their limits, their arguments, and the loaded PTX that they run.

pub(crate) mod bound;
pub(crate) mod configuration;
pub(crate) mod kernels;
pub(crate) mod limits;
pub(crate) mod operands;
pub(crate) mod program;
pub(crate) mod signatures;

pub use program::Build;
