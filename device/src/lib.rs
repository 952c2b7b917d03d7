//! What any crate of kernels needs: a way to declare them, and the tuned element-wise kernel.
//!
//! - [`kernel!`] declares a kernel that says for itself what each [`Thread`] does.
//! - [`elementwise!`] declares a plain function of one to three numbers, which then runs on whole
//!   arrays at the speed of the GPU's memory.
//!
//! Built for the GPU, a declaration becomes an entry in the PTX. Built for the host, it becomes a
//! type that says what the entry takes, and that can run the same code on the CPU.
//!
//! The GPU build uses Rust 1.63, and cannot compile 128-bit integers. This crate's interface is
//! internal to vecadd and changes without notice.
#![no_std]
#![warn(unsafe_op_in_unsafe_fn)]
#![cfg_attr(
    target_os = "cuda",
    feature(asm_experimental_arch, register_attr),
    register_attr(nvvm_internal)
)]

pub mod elementwise;
pub mod hopper;
pub mod pack;
pub mod reduction;

mod arguments;
mod array;
mod declaration;
#[cfg(not(target_os = "cuda"))]
mod entry;
mod half;
mod macros;
mod scalar;
mod thread;

pub use arguments::{Argument, Arguments, Extent};
pub use array::{Input, Output};
pub use declaration::{Declaration, EntryName};
#[cfg(not(target_os = "cuda"))]
pub use entry::Entry;
pub use half::{bf16, f16};
pub use scalar::{Arithmetic, Real, Scalar};
pub use thread::{Dim3, Geometry, Thread};

#[cfg(target_os = "cuda")]
#[doc(hidden)]
pub use cuda_std;

/// The element types by name, for the macros.
#[doc(hidden)]
pub mod types {
    pub use crate::half::{bf16, f16};
    pub use core::primitive::{f32, f64, i16, i32, i64, i8, u16, u32, u64, u8};
}
