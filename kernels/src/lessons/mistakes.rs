//! Kernels that are wrong on purpose. They are for the CPU, which runs one thread at a time, and stops
//! at a mistake that a GPU would hide.

use vecadd_device::prelude::*;

/// Threads in a block of each.
pub const BLOCK: usize = 256;

kernel! {
    /// Leaves out the block, so every block adds the same first elements.
    pub unsafe fn add_by_thread_alone(thread: Thread, a: Input<f64>, b: Input<f64>, out: Output<f64>) {
        let i = thread.thread_idx.x as usize;
        // SAFETY: only on the CPU. On a GPU the blocks would race.
        unsafe { out.set(i, a.get(i) + b.get(i)) }
    }
}

kernel! {
    /// The last block's spare threads run past the end.
    pub unsafe fn add_unguarded(thread: Thread, a: Input<f64>, b: Input<f64>, out: Output<f64>) {
        let i = thread.index();
        // SAFETY: no other thread has this `i`.
        unsafe { out.set(i, a.get(i) + b.get(i)) }
    }
}

kernel! {
    /// Reverses each block's values, but the spare threads leave before the barrier.
    pub unsafe fn reverse_returning_early(thread: Thread, values: Output<f64>) {
        let (tile, i, place) = (shared![f64; BLOCK], thread.index(), thread.thread_idx.x as usize);
        if i >= values.len() {
            return;
        }
        // SAFETY: only on the CPU, which stops at the barrier.
        unsafe {
            tile.set(place, values.get(i));
            thread.sync_block();
            values.set(i, tile.get(BLOCK - 1 - place));
        }
    }
}

kernel! {
    /// Gives each thread its left neighbour's value, with no barrier after the neighbour's write.
    pub unsafe fn shift_with_no_barrier(thread: Thread, values: Output<f64>) {
        let (tile, i, place) = (shared![f64; BLOCK], thread.index(), thread.thread_idx.x as usize);
        // SAFETY: only on the CPU, which stops at the race.
        unsafe {
            tile.set(place, values.get(i));
            values.set(i, tile.get(place.saturating_sub(1)));
        }
    }
}
