//! Moves host memory through the GPU at the speed of the link, in bounded memory.
//!
//! | host memory | route |
//! | --- | --- |
//! | pageable | [`staged`]: threads copy chunks into pinned slots, and kernels work on them there |
//! | pinned | one kernel reads and writes it across the link |
//! | pinned and large | that, or [`copied`]: the copy engines, whichever the [`race`] finds faster |
//! | pageable, when nothing can be pinned | [`copied`], with the driver doing the staging |
//!
//! Every route has streams of its own, and has finished with the caller's memory when it returns
//! or unwinds.

mod copied;
mod job;
mod lanes;
mod pinned_ranges;
mod race;
mod routes;
mod staged;
mod staged_job;
mod transfer;

pub use job::Job;
pub use routes::Pipeline;
