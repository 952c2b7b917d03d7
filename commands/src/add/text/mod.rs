//! Reads a column or a table of numbers, as people, NumPy, pandas, R and spreadsheets save it.
//!
//! Each step is a module. After `decode` has made a string of the bytes, `read` works out from the first
//! `lines` the `separator`, the row `labels` and where the `heading` ends, and checks for `data_in_heading`.
//! That gives the `layout` that every row must fit. The rest is cut into `chunks`, which show the
//! `decimal_mark`, and whose `rows` are parsed in `parallel` into the `values` of a `table`. `ambiguity` says
//! where another reading is as good. Last, `pairing` holds two tables against each other.

mod ambiguity;
mod cells;
mod chunks;
mod columns;
mod data_in_heading;
mod decimal_mark;
mod decode;
mod errors;
mod heading;
mod labels;
mod layout;
mod lines;
mod location;
mod number;
mod options;
mod pairing;
mod parallel;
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
