//! All that differs between the two compilers for the GPU.
//!
//! Each side gives `thread`, `intrinsics`, and the macros `entry!` and `room_for!`. Both use `space`.

#[cfg(feature = "cuda_std")]
mod nvvm;
#[cfg(not(feature = "cuda_std"))]
mod rustc;
#[cfg(target_os = "cuda")]
pub mod space;

#[cfg(feature = "cuda_std")]
pub use nvvm::*;
#[cfg(not(feature = "cuda_std"))]
pub use rustc::*;
