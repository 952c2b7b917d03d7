//! The sum of two files.
//!
//! `input` opens each as an `Array`, `plan` settles the sum's shape and type, and `blocks` passes
//! their elements through the library to whatever writes them.

mod array;
mod array_type;
mod blocks;
mod cast;
mod excerpt;
mod format;
mod input;
pub mod npy;
mod ordered;
mod other_formats;
mod plan;
mod render;
mod shape;
mod stamp;
mod sum;
pub mod text;

pub use array_type::ArrayType;
pub use format::{Format, is_standard};
pub use input::ReadOptions;
pub use shape::Shape;
pub use sum::FileSum;
pub use text::{DecimalMark, Separator, TextOptions};
