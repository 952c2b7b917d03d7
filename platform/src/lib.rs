//! All that vecadd does differently on Linux and on Windows.
//!
//! The two folders have the same modules, with the same public items. No other crate of vecadd calls
//! the operating system except through `std`.

mod kinds;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(windows)]
mod windows;

pub use kinds::{FileKind, LoadFailure};
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(not(any(target_os = "linux", windows)))]
compile_error!(
    "vecadd runs on Linux and Windows, which are the systems that CUDA has a driver for"
);
