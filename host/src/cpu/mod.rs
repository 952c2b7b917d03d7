//! The CPU's back end. One thread's loops go a cache line at a time, and are compiled for each instruction set.

mod all_cores;
mod copy;
mod dispatch;
mod instructions;
mod reduce;
mod simulator;
mod transform;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use dispatch::{built_for_this_processor, instruction_set};
pub use {all_cores::Cpu, simulator::Simulator};
pub(crate) use {all_cores::Synced, copy::copy_past_cache, instructions::STREAMING_BYTES};
pub(crate) use {reduce::pairwise, transform::transform_range};
