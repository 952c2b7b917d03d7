//! The report as text, JUnit XML, Prometheus metrics and GitHub's annotations.

pub mod files;
pub mod github;
pub mod junit;
pub mod prometheus;
mod text;
