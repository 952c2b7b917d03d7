//! What everything uses: addresses, threads and large vectors.

pub(crate) mod fault;
pub(crate) mod fork;
mod host_vec;
mod pointer;
pub(crate) mod threads;

pub use host_vec::{filled_vec, zeroed_vec};
pub use threads::{for_each_chunk, for_each_chunk_mut, thread_count};
pub(crate) use {fault::*, pointer::*, threads::*};
