//! An iteration of conjugate gradients, in three passes over the memory. Two of them change an array and sum at once.
#![forbid(unsafe_code)]

use vecadd_device::prelude::*;

/// The product with a square net of springs, in which each point is tied to its four neighbours. It sums `shift * force`.
#[reduce(|a, b| a + b)]
pub fn forces(force: &mut f64, #[index] i: usize, shifts: &[f64], #[scalar] side: u32) -> f64 {
    let at = |i: usize| shifts.get(i).copied().unwrap_or(0.0);
    let (column, down) = (i as u32 % side, side as usize);
    let left = if column > 0 { at(i - 1) } else { 0.0 };
    let right = if column + 1 < side { at(i + 1) } else { 0.0 };
    *force = 4.0 * at(i) - left - right - at(i.wrapping_sub(down)) - at(i + down);
    at(i) * *force
}

/// Takes a step's forces off the residual. It gives the sum of the new squares, and the step's distance.
///
/// `work` is the value of [`forces`]. That stays in an array, so the host need not wait for it.
#[reduce(|a, b| (a.0 + b.0, a.1))]
pub fn relieve(residual: &mut f64, force: f64, work: &[f64], #[scalar] square: f64) -> (f64, f64) {
    let distance = square / work[0];
    *residual -= distance * force;
    (*residual * *residual, distance)
}

/// Takes the step, and turns the direction of the search toward the residual.
#[transform]
pub fn turn(
    shift: &mut f64,
    direction: &mut f64,
    residual: f64,
    #[scalar] distance: f64,
    #[scalar] kept: f64,
) {
    *shift += distance * *direction;
    *direction = residual + kept * *direction;
}
