//! Element-wise operations, and the CPU and the simulator as things that run one.

pub(crate) mod add;
pub(crate) mod adder;
pub(crate) mod all_cores;
pub(crate) mod copy_scale_triad;
pub(crate) mod engine;
pub(crate) mod operation;
pub(crate) mod simulator;

pub use simulator::Simulator;
