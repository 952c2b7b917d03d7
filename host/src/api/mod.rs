//! The handle on a GPU, and the rest of what users call.

mod backend;
mod dot;
mod gpu;
#[cfg(feature = "cust")]
mod interop;
mod kernel_ops;
mod reduce;
mod results;
mod stopwatch;
mod stream_ops;
mod tiled;
mod transform;
mod tuning;

pub use gpu::{Gpu, open, open_embedded};
#[cfg(feature = "cust")]
pub use interop::CustElement;
pub use transform::{verify_transform, verify_transform_within};
pub use {backend::Backend, kernel_ops::KernelOps, stream_ops::StreamOps};
pub use {stopwatch::Stopwatch, tuning::Resources};
