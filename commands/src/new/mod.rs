//! Writes a new project from a template.

mod source;
mod write;

pub use source::Source;
pub use write::{Created, create};
