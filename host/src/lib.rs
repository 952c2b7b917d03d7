//! The host side of vecadd. Depend on `vecadd`, which adds the PTX and re-exports the names at this
//! crate's root. Those in its modules are vecadd's own, and change without notice. Nothing here prints.
//!
//! Read [`plain`] first. It is the whole job in one file, and the rest is the same job made fast.

// The layers, from the bottom up. Each imports only from those before it, which CI checks.
pub mod base;

pub mod driver;

pub mod launch;

mod cpu;

pub mod verifier;

pub mod work;

mod pipeline;

mod arrays;

pub mod api;

pub mod plain;

pub mod probe;

pub use api::{backend::Backend, gpu::Gpu, kernel_ops::KernelOps, stream_ops::StreamOps};
pub use arrays::view::{DeviceView, DeviceViewMut};
pub use arrays::{array::DeviceArray, pinned::PinnedBuffer, queue::Queue};
pub use base::element::{Element, Float};
pub use base::error::{Error, ErrorKind, Result};
pub use driver::gpu_count;
pub use launch::configuration::{Kernel, Launch};
pub use launch::{kernels::Kernels, operands::Source};
pub use vecadd_device::Geometry;
pub use verifier::compare::{Difference, Differences};
pub use verifier::verify::{Mismatch, Verification, verify, verify_map, verify_map_within};
pub use work::{adder::Adder, all_cores::Cpu};
#[cfg(feature = "cust")]
pub use {api::interop::CustElement, cust_half};
