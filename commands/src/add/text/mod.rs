//! Reads columns and tables of numbers, and never guesses.
//!
//! A **reading** is a separator and a decimal mark. For each, `layout` finds the header and the first row, and `rows` parses
//! the rest into a `table`. `readings` keeps those that work, `choice` finds the one for both files, and `pairing` holds the
//! two tables against each other.

mod cells;
mod choice;
mod columns;
mod decode;
mod errors;
mod layout;
mod lines;
mod number;
mod pairing;
mod readings;
mod rows;
mod table;
#[cfg(test)]
mod tests;
mod values;

pub use decode::{HEAD_BYTES, decode, read_bytes};
pub use readings::{Readings, TextOptions};
pub use {cells::Separator, choice::narrow, number::DecimalMark};
pub use {pairing::require_aligned, table::Table};
