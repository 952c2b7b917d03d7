//! An element-wise function of three arrays and a scalar, which computes 16-bit floats in `f32`.

use vecadd_device::prelude::*;

/// Moves `from` toward `to` by `share`, which counts as no more than `most`.
#[transform(types = [f32, f16 as f32])]
pub fn blend(from: &mut f32, to: f32, share: f32, #[scalar] most: f32) {
    *from += (to - *from) * if share > most { most } else { share };
}
