//! An element-wise function of three arrays and a scalar.

use vecadd_device::prelude::*;

elementwise! {
    /// Goes from `from` toward `to` by `share`, which counts as no more than `most`.
    pub fn blend(from: f32, to: f32, share: f32; most: f32) -> f32 {
        from + (to - from) * if share > most { most } else { share }
    }
    types: [f32, f16],
}
