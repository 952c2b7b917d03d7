//! Applies any function of one to three numbers to whole arrays, 16 bytes of each array a thread.
//!
//! [`elementwise!`](crate::elementwise!) gives a [`Function`] three kernels. [`Tuned`] takes the
//! common case in few instructions, [`Paired`] takes it on a small part of a GPU, and [`General`]
//! takes any alignment, grid and length. The host makes a [`Plan`], and chooses among them.

mod function;
mod general;
mod operands;
mod plan;
mod tuned;

pub use function::Function;
pub use general::General;
pub use plan::Plan;
pub use tuned::{Paired, Tuned};
