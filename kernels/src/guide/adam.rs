//! Element-wise functions of mixed types: a step of training, with a mask before it and a cast after it.
#![forbid(unsafe_code)]

use vecadd_device::prelude::*;

/// The settings of one step of the optimiser Adam.
#[derive(Clone, Copy, Debug, Plain)]
#[repr(C)]
pub struct Step {
    /// The learning rate, already corrected for the step's number.
    pub rate: f32,
    /// How much of each running mean is kept.
    pub decay: [f32; 2],
    /// Keeps the divisor from being 0.
    pub epsilon: f32,
}

/// Moves a weight against its gradient, and updates the running means of the gradient and of its square.
#[transform]
pub fn adam(
    weight: &mut f32,
    mean: &mut f32,
    square: &mut f32,
    gradient: f32,
    #[scalar] step: Step,
) {
    *mean = step.decay[0] * *mean + (1.0 - step.decay[0]) * gradient;
    *square = step.decay[1] * *square + (1.0 - step.decay[1]) * gradient * gradient;
    *weight -= step.rate * *mean / (square.sqrt() + step.epsilon);
}

/// NumPy's `where`.
#[transform]
pub fn choose(mask: bool, a: f32, b: f32) -> f32 {
    if mask {
        a
    } else {
        b
    }
}

/// The nearest `bf16`.
#[transform]
pub fn to_bf16(x: f32) -> bf16 {
    bf16::from_f32(x)
}
