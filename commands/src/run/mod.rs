//! `vecadd run`: adds generated arrays by the fast path and the plain one, times them, and verifies.

mod arrays;
pub mod command;
mod on_gpu;
pub mod options;
mod report;
mod request;
mod text;
mod trial;

pub use report::{GpuFigures, RunReport};
pub use request::Request;
pub use trial::run;
