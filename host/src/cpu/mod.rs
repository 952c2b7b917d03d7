//! One thread's loops, a cache line at a time, compiled for each instruction set.

mod copy;
mod dispatch;
mod instructions;
mod map;
mod reduce;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use copy::copy_past_cache;
pub use dispatch::{built_for_this_processor, instruction_set};
pub use instructions::STREAMING_BYTES;
pub use map::map_lines;
pub use reduce::{pairwise, reduce_range};
