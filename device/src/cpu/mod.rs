//! Runs a kernel's own code on the CPU, and reports the mistakes that a GPU would hide.
//!
//! Nothing here is compiled for the GPU, so it is left out of the PTX's fingerprint.

pub(crate) mod block;
mod entry;
mod schedule;
pub(crate) mod shared_memory;

pub use entry::Entry;
pub use schedule::{panic_text, run_threads, Fault};
