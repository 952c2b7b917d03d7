//! Runs a kernel's own code on the CPU, and reports the mistakes that a GPU would hide.
//!
//! Nothing here is compiled for the GPU, so it is left out of the PTX's fingerprint.

pub(crate) mod block;
mod entry;
mod schedule;
pub(crate) mod shared_memory;

pub use block::escape_overflow;
pub use entry::{Declared, Entry};
pub use schedule::{panic_text, Fault};
pub use shared_memory::MOST_SHARED_BYTES;
