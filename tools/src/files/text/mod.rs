//! Reads a column or a table of numbers, as people, NumPy, pandas, R and spreadsheets save it.
//!
//! Each step is a module. After `decode` has made a string of the bytes, `read` works out from the first
//! `lines` the `separator`, the row `labels` and where the `heading` ends. That gives the `grid`
//! that every row must fit. The `body` is cut into pieces, and all cores find its decimal `mark` and read its
//! `rows` into a `table`. Last, `pairing` holds two tables against each other.

mod cells;
mod chunks;
mod data_in_heading;
mod decode;
mod doubts;
mod faults;
mod grid;
mod heading;
mod labels;
mod lines;
mod mark;
mod names;
mod number;
mod options;
mod pairing;
mod parallel;
mod place;
mod read;
mod rows;
mod separator;
mod table;
#[cfg(test)]
mod tests;
mod values;

pub use cells::Separator;
pub use decode::{HEAD_BYTES, read_text};
pub use options::TextOptions;
pub use pairing::require_aligned;
pub use read::read;
pub use table::Table;
