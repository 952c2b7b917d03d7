//! Sums a tile of values with one block, in an order that is the same on any GPU and on the CPU.
//!
//! The order is *pairwise*: add neighbours in pairs, then neighbouring sums in pairs, and so on.
//! A tile is a power of two long, so summing tiles and then their sums keeps that order.

use crate::scalar::Real;
use crate::thread::Thread;

/// Threads in a block that sums a tile.
pub const BLOCK: usize = 256;
/// Values in a tile.
pub const TILE: usize = BLOCK * ROWS;

/// Values that each thread works out before any is added, so that its loads are in flight together.
const ROWS: usize = 4;

/// The pairwise sum of `values`, whose length is a power of two.
#[inline(always)]
pub fn pairwise<T: Real, const LEN: usize>(mut values: [T; LEN]) -> T {
    let mut count = LEN / 2;
    while count > 0 {
        for i in 0..count {
            values[i] = values[2 * i] + values[2 * i + 1];
        }
        count /= 2;
    }
    values[0]
}

/// The pairwise sum of `value_at` each place in a tile. The block's first thread gets it.
///
/// # Safety
/// The block is one line of [`BLOCK`] threads. Each of them makes this call, and no other call of it.
#[inline(always)]
pub unsafe fn sum_of_tile<T: Real>(thread: Thread, value_at: impl Fn(usize) -> T) -> Option<T> {
    #[cfg(target_os = "cuda")]
    // SAFETY: the caller guarantees that the whole block is here.
    return unsafe { on_gpu::sum_of_tile(thread.thread_idx.x as usize, value_at) };
    // A CPU has no warps to exchange values in, so the first thread does the work of all.
    #[cfg(not(target_os = "cuda"))]
    (thread.thread_idx.x == 0).then(|| pairwise::<T, TILE>(core::array::from_fn(value_at)))
}

#[cfg(target_os = "cuda")]
mod on_gpu {
    use crate::reduction::{pairwise, BLOCK, ROWS};
    use crate::scalar::Real;
    use core::array::from_fn;
    use core::mem::size_of;

    const WARP: usize = 32;
    const WARPS: usize = BLOCK / WARP;

    /// Each warp has `ROWS` consecutive rows of the tile, and each of its lanes one place in a row.
    #[inline(always)]
    pub unsafe fn sum_of_tile<T: Real>(place: usize, value_at: impl Fn(usize) -> T) -> Option<T> {
        let (warp, lane) = (place / WARP, place % WARP);
        let row = |row: usize| value_at((warp * ROWS + row) * WARP + lane);
        // Spelt out: a loop over the rows stays a loop for f64, and puts them in local memory.
        let [a, b, c, d]: [T; ROWS] = [row(0), row(1), row(2), row(3)];
        let sums = sums_of_warps();
        // SAFETY: every lane of every warp is here. Each warp writes its own place in the shared
        // array, and that is read only after the barrier.
        unsafe {
            let sum = (sum_of_lanes(a) + sum_of_lanes(b)) + (sum_of_lanes(c) + sum_of_lanes(d));
            if lane == 0 {
                *sums.add(warp) = sum.to_word();
            }
            crate::compiler::thread::sync_threads();
            (place == 0).then(|| pairwise::<T, WARPS>(from_fn(|n| T::from_word(*sums.add(n)))))
        }
    }

    #[inline(always)]
    fn sums_of_warps() -> *mut u64 {
        crate::compiler::shared_array![u64; WARPS]
    }

    /// Every lane gets the pairwise sum, since a sum's bits do not depend on which side is first.
    #[inline(always)]
    unsafe fn sum_of_lanes<T: Real>(mut sum: T) -> T {
        let mut distance = 1u32;
        while distance < WARP as u32 {
            let exchange = |bits: u32| {
                let theirs: u32;
                // SAFETY: the caller guarantees that all 32 lanes are here, and only registers change.
                unsafe {
                    core::arch::asm!(
                        "shfl.sync.bfly.b32 {}, {}, {}, 31, -1;",
                        out(reg32) theirs, in(reg32) bits, in(reg32) distance,
                    );
                }
                u64::from(theirs)
            };
            let word = sum.to_word();
            let high = if size_of::<T>() == 8 { exchange((word >> 32) as u32) } else { 0 };
            sum = sum + T::from_word(high << 32 | exchange(word as u32));
            distance *= 2;
        }
        sum
    }
}
