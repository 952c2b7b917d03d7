//! Shows which thread gets which element. The add itself is in `matrix.rs`.

use vecadd_device::prelude::*;

/// The numbers that [`thread_map`] writes for each thread.
pub const NUMBERS_A_THREAD: usize = 6;

kernel! {
    /// Writes x, y and z of each thread's block, and then of its place in the block.
    pub unsafe fn thread_map(thread: Thread, places: Output<u32>) {
        let (block, place) = (thread.block_idx, thread.thread_idx);
        let numbers = [block.x, block.y, block.z, place.x, place.y, place.z];
        for (n, number) in numbers.into_iter().enumerate() {
            // SAFETY: no other thread has this index, so none has these elements.
            unsafe { places.set(thread.index() * NUMBERS_A_THREAD + n, number) }
        }
    }
}
