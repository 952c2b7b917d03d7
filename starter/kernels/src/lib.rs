//! Your kernels. This crate is compiled twice: for the CPU, and for the GPU by Rust 1.63.
#![no_std]

use vecadd_device::prelude::*;

/// One element's result, from that element of each array.
#[transform]
pub fn saxpy(x: f32, y: f32, #[scalar] a: f32) -> f32 {
    a * x + y
}

/// Threads in a block of [`block_sum`]. It must be a power of two.
pub const BLOCK: usize = 256;

kernel! {
    /// Writes the sum of each block's values. Each block must be one line of [`BLOCK`] threads.
    pub unsafe fn block_sum(thread: Thread, values: Input<f32>, sums: Output<f32>) {
        let tile = shared![f32; BLOCK];
        let (i, place) = (thread.index(), thread.thread_idx.x as usize);
        // SAFETY: all threads reach each barrier. Between two barriers a thread writes only its own
        // place in the tile, and reads another only if that is not being written.
        unsafe {
            tile.set(place, if i < values.len() { values.get(i) } else { 0.0 });
            let mut half = BLOCK / 2;
            while half > 0 {
                thread.sync_block();
                if place < half {
                    tile.set(place, tile.get(place) + tile.get(place + half));
                }
                half /= 2;
            }
            if place == 0 {
                sums.set(i / BLOCK, tile.get(0));
            }
        }
    }
}
