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
mod transform;

pub use function::{as_float, combined, PerElement, Reduction, Transform};
pub use hopper::Handover;
pub use operand::{Items, Operand, Rows, Sink, Whole};
pub use plan::{Path, Plan};
pub use reduce::{Reducing, Round, Span, Totalling, Totals};
pub use row::Row;
pub use transform::{General, Paired, Tuned};
