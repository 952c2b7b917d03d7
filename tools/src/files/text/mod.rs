//! Reads a column or a table of numbers, as people, NumPy and spreadsheets save it.
//!
//! The steps, a module each: `decode` the bytes, take the `lines`, work out the `dialect`, find
//! where the `heading` ends, and read the `table`.

mod decode;
mod dialect;
mod heading;
mod lines;
mod number;
mod options;
mod place;
mod read;
mod table;
#[cfg(test)]
mod tests;

pub use lines::Separator;
pub use options::TextOptions;
pub use read::read;
pub use table::Table;
