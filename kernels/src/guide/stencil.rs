//! An element-wise function that reads its neighbours.
#![forbid(unsafe_code)]

use vecadd_device::prelude::*;

/// One step of heat's flow along a rod, whose two ends are held as they are.
#[transform]
pub fn diffuse(#[index] i: usize, rod: &[f32], #[scalar] rate: f32) -> f32 {
    match rod.get(i.wrapping_sub(1)..i + 2) {
        Some(&[left, own, right]) => own + rate * (left - 2.0 * own + right),
        _ => rod[i],
    }
}
