//! The host side of vecadd. Depend on `vecadd`, which adds the PTX and re-exports the names at this
//! crate's root. Those in its modules are vecadd's own, and change without notice. Nothing here prints.
//!
//! Read [`plain`] first. It is the whole job in one file, and the rest is the same job made fast.

// The layers, from the bottom up. Each imports only from those before it, which CI checks.
mod error;

pub mod element;

pub mod base;

pub mod driver;

pub mod launch;

pub mod cpu;

pub mod verifier;

mod pipeline;

mod memory;

pub mod gpu;

mod backend;

mod ops;

pub mod plain;

pub mod probe;

pub use element::{Element, Float};
pub use error::{Error, ErrorKind, Result};
pub use launch::{Kernel, Kernels, Launch};
pub use memory::{DeviceArray, DeviceView, DeviceViewMut, PinnedBuffer, Queue};
pub use ops::{Adder, KernelOps, Resources, StreamOps, verify_transform, verify_transform_within};
pub use vecadd_device::{Geometry, plain::Plain};
pub use verifier::{Difference, Differences, Mismatch, Verification, verify};
pub use {backend::Backend, cpu::Cpu, driver::gpu_count, gpu::Gpu};
#[cfg(feature = "cust")]
pub use {cust_half, ops::CustElement};

/// The names in the bounds of the methods that run your kernels. They let you write a generic function around one.
///
/// ```
/// use vecadd::bounds::{InArrays, IntoArguments, Transform};
///
/// /// Runs any transform that works in place, and waits for it.
/// fn finish<'a, F: Transform<T, Returned = ()>, T>(
///     backend: &'a vecadd::Backend,
///     function: F,
///     arguments: impl IntoArguments<F::Arguments, InArrays<'a>>,
/// ) -> vecadd::Result<()> {
///     backend.transform_arrays(function, arguments)?;
///     backend.synchronize()
/// }
/// ```
pub mod bounds {
    pub use crate::memory::{InArrays, InSlices, IntoArguments};
    pub use crate::ops::Results;
    pub use vecadd_device::tile::{Operand, PerElement, Reduction, Transform};
    pub use vecadd_device::{Declaration, cpu::Declared};
}
