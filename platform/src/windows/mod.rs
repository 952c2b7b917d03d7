//! Windows 10 or newer.

pub mod advice;
#[cfg(feature = "files")]
pub mod file;
pub mod library;
pub mod memory;
pub mod overflow;
pub mod process;
pub mod processor;
pub mod temporaries;
