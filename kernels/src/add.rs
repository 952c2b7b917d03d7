//! The fast add. It says only what to compute: `vecadd_device::tile` moves the data.

use vecadd_device::{transform, Arithmetic};

/// `a + b`. Integers wrap, and so a signed one is added as the unsigned one with its bits.
// `packed` names a method of `Scalar` that gives the same sums for 8 bytes at a time, in fewer instructions.
#[cfg_attr(
    any(not(target_os = "cuda"), feature = "add"),
    transform(types = [f16 as f32, bf16 as f32, f32, f64, u8, u16, u32, u64], packed = sum_lanes)
)]
#[cfg_attr(all(target_os = "cuda", feature = "add_f16"), transform(types = [f16 as f32], packed = sum_lanes))]
#[cfg_attr(all(target_os = "cuda", feature = "add_halves"), transform(types = [f16 as f32, bf16 as f32], packed = sum_lanes))]
pub fn add<T: Arithmetic>(a: T, b: T) -> T {
    a.plus(b)
}
