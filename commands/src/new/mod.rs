//! Writes a new project from a template.

pub mod command;
mod source;
mod write;

pub use source::Source;
pub use write::{Created, create};
