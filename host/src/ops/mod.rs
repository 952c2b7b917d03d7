//! What users call. Each file has an operation for both back ends, on host slices and on device arrays.

mod add;
mod copy_scale_triad;
mod costs;
mod dot;
mod fill;
#[cfg(feature = "cust")]
mod interop;
mod kernel_ops;
mod launch;
mod operands;
mod queued_reduction;
mod reduce;
mod repeat;
mod results;
mod stopwatch;
mod transform;
mod verify;

pub use add::geometry_of_add;
#[cfg(feature = "cust")]
pub use interop::CustElement;
pub use verify::{verify_transform, verify_transform_within};
pub use {add::Adder, copy_scale_triad::StreamOps, kernel_ops::KernelOps};
pub use {costs::Resources, results::Results, stopwatch::Stopwatch};
