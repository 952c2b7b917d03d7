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

pub use api::{
    Backend, Gpu, KernelOps, Resources, StreamOps, verify_transform, verify_transform_within,
};
pub use arrays::{DeviceArray, DeviceView, DeviceViewMut, PinnedBuffer, Queue};
pub use base::{Element, Error, ErrorKind, Float, Result};
pub use driver::gpu_count;
pub use launch::{Kernel, Kernels, Launch, Source};
pub use vecadd_device::{Geometry, plain::Plain};
pub use verifier::{Difference, Differences, Mismatch, Verification};
pub use verifier::{verify, verify_map, verify_map_within};
pub use work::{Adder, Cpu};
#[cfg(feature = "cust")]
pub use {api::CustElement, cust_half};
