//! Adds generated arrays once, times each step, and verifies.

mod arrays;
mod on_gpu;
mod report;
mod request;
mod trial;

pub use report::{GpuFigures, RunReport};
pub use request::{Fill, Request};
pub use trial::run;
