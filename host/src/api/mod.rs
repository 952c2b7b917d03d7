//! The handle on a GPU, and the rest of what users call.

pub(crate) mod backend;
pub(crate) mod dot;
pub(crate) mod gpu;
#[cfg(feature = "cust")]
pub(crate) mod interop;
pub(crate) mod kernel_ops;
pub(crate) mod stream_ops;

pub use gpu::{open, open_embedded};
