//! The handle on a GPU, and the rest of what users call.

mod backend;
mod dot;
mod gpu;
#[cfg(feature = "cust")]
mod interop;
mod kernel_ops;
mod stream_ops;

pub use gpu::{Gpu, open, open_embedded};
#[cfg(feature = "cust")]
pub use interop::CustElement;
pub use {backend::Backend, kernel_ops::KernelOps, stream_ops::StreamOps};
