//! How the commands time a kernel and the link. docs/benchmark.md explains the method.

mod kernel;
mod link;
mod rotation;
mod sampling;
mod statistics;

pub use kernel::{Clock, HOST_CLOCK_WARNING, KernelTimer};
pub use link::{Link, LinkRates};
pub use rotation::{Rotation, footprint};
pub use sampling::{Effort, sample_interleaved};
pub use statistics::{Summary, median};
