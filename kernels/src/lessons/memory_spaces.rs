//! Local, shared and global memory.

use vecadd_device::prelude::*;

/// Threads in a block of [`add_mirrored`].
pub const BLOCK: usize = 256;

/// How often the commonest hexadecimal digit of `value` occurs.
pub fn commonest_digit_count(value: u32) -> u32 {
    // Registers cannot be indexed at run time, so this array goes to the thread's local memory.
    let mut counts = [0; 16];
    let mut most = 0;
    for place in 0..8 {
        let count = &mut counts[(value >> (4 * place)) as usize % 16];
        *count += 1;
        most = most.max(*count);
    }
    most
}

kernel! {
    /// Arrays are in global memory, which every thread and the host's copies reach. There must be a
    /// thread for each element, and no more.
    pub unsafe fn count_digits(thread: Thread, values: Input<u32>, out: Output<u32>) {
        let i = thread.index();
        // SAFETY: no other thread has this `i`.
        unsafe { out.set(i, commonest_digit_count(values.get(i))) }
    }
}

kernel! {
    /// Adds to each element the one at the other end of its block, which another thread loaded. There
    /// must be a thread for each element, in blocks that are one line of [`BLOCK`].
    pub unsafe fn add_mirrored(thread: Thread, values: Input<u32>, out: Output<u32>) {
        let tile = shared![u32; BLOCK];
        let (i, place) = (thread.index(), thread.thread_idx.x as usize);
        // SAFETY: each thread writes its own elements, and reads another's only after the barrier,
        // which all reach.
        unsafe {
            tile.set(place, values.get(i));
            thread.sync_block();
            out.set(i, tile.get(place).wrapping_add(tile.get(BLOCK - 1 - place)));
        }
    }
}
