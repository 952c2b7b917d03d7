//! An element-wise function that can panic, and whose scalars are of odd sizes.

use vecadd_device::prelude::*;

/// `x / y + offset * scale`. It panics where `y` is 0.
#[transform]
pub fn quotient(x: i32, y: i32, #[scalar] offset: i8, #[scalar] scale: u16) -> i32 {
    (x / y).wrapping_add(i32::from(offset) * i32::from(scale))
}
