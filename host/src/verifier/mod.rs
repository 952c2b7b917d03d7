//! The CPU reference, and the comparison of a result with it.

mod compare;
mod reference;
mod verify;

pub use compare::{Difference, Differences, Wrong};
pub(crate) use compare::{find_wrong, ulps_between};
pub use reference::{reference_add, reference_dot};
pub use verify::*;
