//! One thread's loops, a cache line at a time, compiled for each instruction set.

mod copy;
mod dispatch;
mod dot;
mod instructions;
mod map;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use copy::copy_past_cache;
pub use dispatch::{built_for_this_processor, instruction_set};
pub use dot::{pairwise_sum, sum_of_products};
pub use instructions::STREAMING_BYTES;
pub use map::map_lines;
