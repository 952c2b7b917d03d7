//! Atomic operations, in shared memory and in global memory.

use vecadd_device::prelude::*;

/// Threads in a block of [`histogram`]: one for each value of a byte.
pub const BINS: usize = 256;

kernel! {
    /// Adds to `counts` how often each value occurs among the bytes of `words`. There may be any number of blocks, each one
    /// line of [`BINS`] threads.
    pub unsafe fn histogram(thread: Thread, words: Input<u32>, counts: Output<u32>) {
        // Counting in shared memory first leaves few updates for the slower global memory.
        let (of_block, bin) = (shared![u32; BINS], thread.thread_idx.x as usize);
        // SAFETY: all threads reach both barriers. Between them and in `counts`, every update is atomic.
        unsafe {
            of_block.set(bin, 0);
            thread.sync_block();
            let mut i = thread.index();
            while i < words.len() {
                let word = words.get(i);
                for shift in 0..4 {
                    of_block.fetch_add((word >> (8 * shift)) as usize % BINS, 1);
                }
                i += thread.count();
            }
            thread.sync_block();
            counts.fetch_add(bin, of_block.get(bin));
        }
    }
}
