//! What conjugate gradients need beyond the library's triad and dot: the product with their matrix, and a new direction.
#![forbid(unsafe_code)]

use vecadd_device::prelude::*;

/// The product with a chain of springs, in which each point is tied to its two neighbours, and by `tie` to its own place.
#[transform]
pub fn forces(#[index] i: usize, shifts: &[f64], #[scalar] tie: f64) -> f64 {
    let at = |i: usize| shifts.get(i).copied().unwrap_or(0.0);
    (2.0 + tie) * at(i) - at(i.wrapping_sub(1)) - at(i + 1)
}

/// Turns the direction of the search toward the residual.
#[transform]
pub fn turn(direction: &mut f64, residual: f64, #[scalar] kept: f64) {
    *direction = residual + kept * *direction;
}
