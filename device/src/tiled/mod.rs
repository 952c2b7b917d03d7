//! The kernels around a function of `#[transform]` or `#[reduce]`.
//!
//! A block takes a **tile** of consecutive elements, in **rows**. A thread's part of a row is a few consecutive
//! elements of each array, its **lanes**: as many as give the widest type 16 bytes. So every array moves in
//! vector loads and stores that a warp's threads make side by side, whatever the mix of types.

mod function;
mod operand;
mod reduction;
mod row;
mod transform;

pub use function::{combined, PerElement, Reduction, Span, Transform, BLOCK};
pub use operand::{Items, Operand, Sink, Whole};
pub use reduction::{Reducing, Round, Totalling, Totals};
pub use transform::Transforming;
