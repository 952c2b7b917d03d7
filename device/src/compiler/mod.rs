//! All that differs between the two compilers for the GPU.
//!
//! Each side gives `thread`, `intrinsics`, and the macros `entry!` and `shared_array!`.

#[cfg(feature = "cuda_std")]
mod nvvm;
#[cfg(not(feature = "cuda_std"))]
mod rustc;

#[cfg(feature = "cuda_std")]
pub use nvvm::*;
#[cfg(not(feature = "cuda_std"))]
pub use rustc::*;
