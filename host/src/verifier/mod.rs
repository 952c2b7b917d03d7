//! The CPU reference, and the comparison of a result with it.

pub(crate) mod compare;
pub(crate) mod reference;
pub(crate) mod verify;

pub use compare::compare;
pub use reference::{reference_add, reference_dot};
