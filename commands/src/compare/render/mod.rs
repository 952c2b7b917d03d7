//! The comparisons as text.

mod fleet;
pub mod runs;
