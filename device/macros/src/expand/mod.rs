//! Writes a function's name as a value, its traits, and its entries.

mod parts;
mod reduce;
mod transform;

pub use {reduce::reduce, transform::transform};
