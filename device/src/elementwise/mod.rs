//! Applies any function of one to three numbers to whole arrays, 16 bytes of each array a thread.
//!
//! [`elementwise!`](crate::elementwise!) gives a [`Function`] two kernels. [`Tuned`] takes the
//! common case in few instructions, and [`General`] takes any alignment, grid and length. The host
//! makes a [`Plan`], which says whether the first will do.

mod function;
mod general;
mod operands;
mod plan;
mod tuned;

pub use function::Function;
pub use general::General;
pub use plan::Plan;
pub use tuned::Tuned;
