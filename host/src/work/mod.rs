//! Element-wise operations, and the CPU and the simulator as things that run one.

pub(crate) mod add;
mod adder;
mod all_cores;
mod copy_scale_triad;
mod engine;
mod operation;
mod reduced;
mod simulator;
mod transformed;

pub use {adder::Adder, all_cores::Cpu, simulator::Simulator};
pub(crate) use {copy_scale_triad::*, engine::*, operation::*, reduced::*, transformed::*};
