//! The fast add. It says only what to compute: `vecadd_device::elementwise` moves the data.

use vecadd_device::{elementwise, Arithmetic};

elementwise! {
    /// `a + b`. Integers wrap.
    pub fn add<T: Arithmetic>(a: T, b: T) -> T {
        a.plus(b)
    }
    types: all,
    packed: sum_lanes,
}
