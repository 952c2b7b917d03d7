//! What everything uses: errors, element types, addresses and threads.

mod element;
mod error;
pub(crate) mod fault;
pub(crate) mod fork;
mod host_vec;
mod pointer;
pub(crate) mod threads;

pub use element::{Dtype, Element, Float, Number, Wide};
pub use error::{Error, ErrorKind, Result};
pub use half::{bf16, f16};
pub use host_vec::zeroed_vec;
pub use threads::{for_each_chunk, for_each_chunk_mut, thread_count};
pub(crate) use {
    element::{StandsFor, name_of},
    error::*,
    fault::*,
    pointer::*,
    threads::*,
};
