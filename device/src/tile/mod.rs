//! The one engine: the kernels around a function of `#[transform]` or `#[reduce]`.
//!
//! A thread works on a **row** at a time: a few consecutive elements of each array, its **lanes**. They are as many as give
//! the widest type 16 bytes, a **pack**. So every array moves in vector loads and stores that a warp's threads make side
//! by side, whatever the mix of types.

mod function;
mod hopper;
mod operand;
mod pack;
mod plan;
mod reduce;
mod row;
mod scout;
mod transform;
mod uniform;

pub use function::{as_float, combined, value_at, PerElement, Place, Reduction, Transform, Value};
pub use hopper::Handover;
pub use operand::{Items, Operand, Rows, Sink};
pub use plan::{Path, Plan};
pub use reduce::{Area, Packs, Runs, Singles, Sizes, Span, ValueWeight};
pub use row::Row;
pub use scout::add_scout;
pub use transform::{General, Paired, Spread, Tuned, Weight};
pub use uniform::{Indices, Whole};
