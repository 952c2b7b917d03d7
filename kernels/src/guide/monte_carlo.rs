//! Estimates π from random points, with no array at all.

use vecadd_device::prelude::*;

/// Philox 4x32-10, by Salmon and others (2011). It makes random bits from a counter, so each sample stands alone.
pub fn philox(counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    (0..10).fold(counter, |[a, b, c, d], _| {
        let (p, q) = (u64::from(a) * 0xd251_1f53, u64::from(c) * 0xcd9e_8d57);
        let mixed =
            [(q >> 32) as u32 ^ b ^ key[0], q as u32, (p >> 32) as u32 ^ d ^ key[1], p as u32];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
        mixed
    })
}

/// How many of a sample's two points in the unit square are within the unit circle.
#[reduce(|a, b| a + b)]
pub fn hits(#[range] sample: usize, #[scalar] seed: [u32; 2]) -> u64 {
    let [a, b, c, d] = philox([sample as u32, (sample >> 32) as u32, 0, 0], seed);
    let unit = |bits: u32| (bits >> 8) as f32 / (1 << 24) as f32;
    let is_hit = |x: f32, y: f32| u32::from(x * x + y * y < 1.0);
    (is_hit(unit(a), unit(b)) + is_hit(unit(c), unit(d))).into()
}

kernel! {
    /// Adds the [`hits`] of this many samples to `total`. A block is whole warps.
    pub unsafe fn count_hits(thread: Thread, samples: usize, seed: [u32; 2], total: Output<u64>) {
        let (mut sample, mut count) = (thread.index(), 0);
        while sample < samples {
            count += hits::call(sample, seed);
            sample += thread.count();
        }
        // SAFETY: every lane comes here, and the total is used through atomic adds alone.
        unsafe {
            for distance in [1, 2, 4, 8, 16] {
                count += thread.shuffle_xor(count, distance);
            }
            if thread.lane() == 0 {
                total.fetch_add(0, count);
            }
        }
    }
}
