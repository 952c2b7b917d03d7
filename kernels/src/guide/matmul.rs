//! Tiles in shared memory, and access with no bounds checks.

use vecadd_device::prelude::*;

/// A block of [`matmul`] is this many threads wide and high.
pub const TILE: usize = 32;

kernel! {
    /// `product = a × b`, for square matrices of this `size`, stored row after row. The size is a multiple of [`TILE`], and
    /// there is a thread for each element, in blocks of `TILE` by `TILE`.
    pub unsafe fn matmul(thread: Thread, a: Input<f32>, b: Input<f32>, product: Output<f32>, size: usize) {
        let (of_a, of_b) = (shared![f32; TILE * TILE], shared![f32; TILE * TILE]);
        let (x, y) = (thread.thread_idx.x as usize, thread.thread_idx.y as usize);
        let (row, column, mut sum) = (thread.row(), thread.column(), 0f32);
        // SAFETY: the launch's shape keeps every index in bounds. All threads reach each barrier, and one lies
        // between the writes and the reads of each tile.
        unsafe {
            for tile in 0..size / TILE {
                of_a.set_unchecked(y * TILE + x, a.get_unchecked(row * size + tile * TILE + x));
                of_b.set_unchecked(y * TILE + x, b.get_unchecked((tile * TILE + y) * size + column));
                thread.sync_block();
                for k in 0..TILE {
                    sum = of_a.get_unchecked(y * TILE + k).mul_add(of_b.get_unchecked(k * TILE + x), sum);
                }
                thread.sync_block();
            }
            product.set(row * size + column, sum);
        }
    }
}
