//! How the commands time a kernel and the link. docs/benchmark.md explains the method.

mod contender;
mod cpu_loop;
mod fixture;
mod kernel;
mod link;
mod op;
mod rotation;
mod sampling;
mod statistics;
mod workload;

pub use contender::Contender;
pub use cpu_loop::add_loop;
pub use fixture::{Ceilings, Fixture};
pub use kernel::{Clock, HOST_CLOCK_WARNING, KernelTimer};
pub use link::{Link, LinkRates, there_and_back};
pub use op::Op;
pub use rotation::{Rotation, footprint};
pub use sampling::{Effort, LONG_SECONDS, sample_interleaved};
pub use statistics::{Summary, median, uncertainty_of_median};
pub use workload::Workload;
