//! Warp shuffles, and shared memory whose size the launch chooses.

use vecadd_device::prelude::*;

/// Threads in a block of [`softmax`]: as many warps as a warp has lanes.
pub const BLOCK: u32 = 1024;

/// Combines all threads' values, and gives each the result.
///
/// # Safety
/// The whole block makes this call, and `of_warps` has no other use.
#[inline(always)]
unsafe fn across_block(
    thread: Thread,
    value: f32,
    of_warps: Shared<f32>,
    combine: impl Fn(f32, f32) -> f32,
) -> f32 {
    // SAFETY: all threads are here. Each warp writes its own element, which is read only after the barrier.
    unsafe {
        let across_warp =
            |value| (0..5).fold(value, |own, bit| combine(own, thread.shuffle_xor(own, 1 << bit)));
        let of_warp = across_warp(value);
        if thread.lane() == 0 {
            of_warps.set((thread.thread_idx.x / Thread::WARP) as usize, of_warp);
        }
        thread.sync_block();
        across_warp(of_warps.get(thread.lane() as usize))
    }
}

kernel! {
    /// Turns each row of `scores` into shares that sum to 1. Both arrays have a row for each block, which is one line of
    /// [`BLOCK`] threads and has dynamic shared memory for the row.
    pub unsafe fn softmax(thread: Thread, scores: Input<f32>, shares: Output<f32>, columns: u32) {
        // The compiler unrolls a loop whose turns it can count. A count of 32 bits leaves registers for more loads in flight.
        let turns = (columns + BLOCK - 1 - thread.thread_idx.x) / BLOCK;
        let (place, columns) = (thread.thread_idx.x as usize, columns as usize);
        let own_columns = (0..turns).map(|turn| place + turn as usize * BLOCK as usize);
        // The row is needed three times, and is read from global memory once.
        let (row, start) = (thread.dynamic_shared::<f32>(0, columns), thread.block_idx.x as usize * columns);
        let (mut greatest, mut total) = (f32::MIN, 0.0);
        // SAFETY: the row is within both arrays. Each thread uses its own columns alone, and all reach both calls.
        unsafe {
            own_columns.clone().for_each(|column| {
                let score = scores.get_unchecked(start + column);
                row.set_unchecked(column, score);
                greatest = greatest.max(score);
            });
            let greatest = across_block(thread, greatest, shared![f32; 32], f32::max);
            own_columns.clone().for_each(|column| {
                let weight = (row.get_unchecked(column) - greatest).exp();
                row.set_unchecked(column, weight);
                total += weight;
            });
            let scale = 1.0 / across_block(thread, total, shared![f32; 32], |a, b| a + b);
            own_columns.for_each(|column| shares.set_unchecked(start + column, row.get_unchecked(column) * scale));
        }
    }
}
