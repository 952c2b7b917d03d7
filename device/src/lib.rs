//! What a crate of kernels is written with. Start it with `#![no_std]` and
//! `use vecadd_device::prelude::*;`.
//!
//! - [`elementwise!`] declares a plain function of one to three numbers, which then runs on whole
//!   arrays at the speed of the GPU's memory.
//! - [`kernel!`] declares a kernel that says for itself what each [`Thread`] does. It may use
//!   [`shared!`] memory and [barriers](Thread::sync_block).
//!
//! Built for the GPU, a declaration becomes an entry in the PTX. Built for the host, it becomes a
//! value that the crate `vecadd` launches, with checked arguments, on a GPU or on the CPU.
//!
//! The GPU build uses Rust 1.63, unless the crate chooses rustc's own back end. What these pages
//! show keeps working in later releases. Hidden items are vecadd's own, and change without notice.
#![no_std]
#![warn(unsafe_op_in_unsafe_fn)]
#![cfg_attr(target_os = "cuda", feature(asm_experimental_arch))]
#![cfg_attr(
    all(target_os = "cuda", feature = "cuda_std"),
    feature(register_attr),
    register_attr(nvvm_internal)
)]
#![cfg_attr(
    all(target_os = "cuda", not(feature = "cuda_std")),
    feature(allow_internal_unstable, stdarch_nvptx),
    allow(internal_features)
)]

#[cfg(not(target_os = "cuda"))]
extern crate std;

#[cfg(any(target_os = "cuda", feature = "cuda_std"))]
#[doc(hidden)]
pub mod compiler;
#[cfg(not(target_os = "cuda"))]
#[doc(hidden)]
pub mod cpu;
#[doc(hidden)]
pub mod elementwise;
#[doc(hidden)]
pub mod hopper;
#[doc(hidden)]
pub mod pack;
#[doc(hidden)]
pub mod reduction;

mod arguments;
mod array;
mod declaration;
mod geometry;
mod half;
mod macros;
mod math;
mod scalar;
mod shared;
mod thread;

pub use array::{Input, Output};
pub use geometry::{Dim3, Geometry};
pub use half::{bf16, f16};
pub use math::Math;
pub use shared::Shared;
pub use thread::Thread;

/// All that a crate of kernels needs in scope.
pub mod prelude {
    pub use crate::half::{bf16, f16};
    pub use crate::{array::Input, array::Output, math::Math, shared::Shared, thread::Thread};
    pub use crate::{elementwise, kernel, shared};
}

#[doc(hidden)]
pub use {
    arguments::{require_parameter, Argument, Arguments, Extent, Parameter},
    declaration::{Declaration, EntryName},
    scalar::{Arithmetic, Real, Scalar},
};

/// Where vecadd-build finds this crate's source, to compile it for the GPU.
#[doc(hidden)]
pub const SOURCE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// The element types by name, for the macros.
#[doc(hidden)]
pub mod types {
    pub use crate::half::{bf16, f16};
    pub use core::primitive::{f32, f64, i16, i32, i64, i8, u16, u32, u64, u8};
}
