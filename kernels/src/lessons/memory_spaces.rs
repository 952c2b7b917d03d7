//! Local, shared and global memory.

/// Threads in a block of `add_mirrored`.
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

#[cfg(feature = "lessons")]
mod entries {
    use super::{commonest_digit_count, BLOCK};
    use cuda_std::{kernel, shared_array, thread::sync_threads};
    use vecadd_device::Thread;

    /// Pointer arguments are in global memory, which every thread and the host's copies reach.
    #[kernel]
    unsafe fn count_digits(values: *const u32, out: *mut u32) {
        let i = Thread::current().index();
        // SAFETY: the host launches one thread for each element.
        unsafe { *out.add(i) = commonest_digit_count(*values.add(i)) }
    }

    /// Adds to each element the one at the other end of its block, which another thread loaded.
    #[kernel]
    unsafe fn add_mirrored(values: *const u32, out: *mut u32) {
        let tile = shared_array![u32; BLOCK];
        let (i, place) = (Thread::current().index(), Thread::current().thread_idx.x as usize);
        // SAFETY: the host launches whole blocks of `BLOCK`, one thread for each element. Each
        // writes its own place in the tile, and reads another only after the barrier.
        unsafe {
            *tile.add(place) = *values.add(i);
            sync_threads();
            *out.add(i) = (*tile.add(place)).wrapping_add(*tile.add(BLOCK - 1 - place));
        }
    }
}
