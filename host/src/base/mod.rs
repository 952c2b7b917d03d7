//! What everything uses: errors, element types, addresses and threads.

pub(crate) mod element;
pub(crate) mod error;
pub(crate) mod fault;
pub(crate) mod fork;
pub(crate) mod host_vec;
pub(crate) mod pointer;
pub(crate) mod threads;

pub use element::{Dtype, Number, Wide};
pub use half::{bf16, f16};
pub use host_vec::zeroed_vec;
pub use threads::{for_each_chunk, for_each_chunk_mut, thread_count};
