//! `vecadd run`: adds generated arrays by the fast path and the plain one, times them, and verifies.

mod arrays;
mod on_gpu;
mod report;
mod request;
mod trial;

pub use report::{GpuFigures, RunReport};
pub use request::Request;
pub use trial::run;
