//! Reads columns and tables of numbers, and never guesses.
//!
//! A **reading** is a separator and a decimal mark. For each, `layout` finds the header and the first row, and `rows` parses
//! the rest into a `table`. `readings` finds the one for both files, and `pairing` holds the two tables against each other.

mod cells;
mod decode;
mod errors;
mod layout;
mod left_out;
mod lines;
mod number;
mod pairing;
mod readings;
mod rows;
mod table;

pub use decode::{HEAD_BYTES, decode, read_bytes};
pub use lines::{CHUNK_BYTES, TextFile, TextOptions};
pub use number::{DecimalMark, Number};
pub use readings::{Readings, narrow};
pub use {cells::Separator, pairing::require_aligned, table::Table};
