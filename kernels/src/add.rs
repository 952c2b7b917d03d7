//! The fast add. It says only what to compute: `vecadd_device::elementwise` moves the data.

use vecadd_device::{elementwise, Arithmetic};

elementwise! {
    /// `a + b`. Integers wrap.
    pub fn add<T: Arithmetic>(a: T, b: T) -> T {
        a.plus(b)
    }
    types: all,
    // A method of `Scalar` that gives the same sums for 8 bytes at a time, in fewer instructions.
    packed: sum_lanes,
}
