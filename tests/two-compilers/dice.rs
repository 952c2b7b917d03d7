//! A crate of the user's own, which has a dependency itself.
#![no_std]

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// Numbers from 0 up to 1.
pub fn throws<const N: usize>(seed: u64) -> [f32; N] {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
    core::array::from_fn(|_| (generator.next_u32() >> 8) as f32 / (1 << 24) as f32)
}
