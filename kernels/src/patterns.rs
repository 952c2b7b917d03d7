//! Fills memory with patterns and checks their sums, so that the gate tests it at the GPU's own speed.
//!
//! Each launch is one line of blocks that covers the array, at [`ELEMENTS_A_THREAD`] to a thread.

use vecadd_device::prelude::*;

/// With this many accesses in flight from each thread, the memory stays busy.
pub const ELEMENTS_A_THREAD: usize = 4;
/// Words in the record of a wrong sum: its index, the two seeds, and the value that was found.
pub const RECORD: usize = 4;

/// A different value for each index, in which every bit changes often.
#[inline(always)]
pub fn pattern(seed: u64, index: usize) -> u64 {
    let spread = (index as u64 ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    spread ^ (spread >> 29)
}

/// A warp's threads take neighbours.
#[inline(always)]
fn elements_of(thread: Thread) -> [usize; ELEMENTS_A_THREAD] {
    let (block, size) = (thread.block_idx.x as usize, thread.block_dim.x as usize);
    let first = block * size * ELEMENTS_A_THREAD + thread.thread_idx.x as usize;
    [first, first + size, first + 2 * size, first + 3 * size]
}

kernel! {
    /// Writes the pattern of this seed.
    pub unsafe fn fill_pattern(thread: Thread, seed: u64, out: Output<u64>) {
        for i in elements_of(thread) {
            if i < out.len() {
                // SAFETY: no other thread has this `i`.
                unsafe { out.set(i, pattern(seed, i)) }
            }
        }
    }
}

kernel! {
    /// Counts, in `tally[0]`, the elements that are not the sum of two patterns. The rest of `tally` gets
    /// a [`RECORD`] of each of the first that are found. It does not overlap `sums`.
    pub unsafe fn count_wrong_sums(thread: Thread, a: u64, b: u64, sums: Input<u64>, tally: Output<u64>) {
        let [i, j, k, l] = elements_of(thread);
        let load = |i: usize| (i, if i < sums.len() { sums.get(i) } else { 0 });
        // All loads come first, since the compiler must assume that a write changes what they read.
        let loaded = [load(i), load(j), load(k), load(l)];
        let check = |(i, got): (usize, u64)| {
            if i < sums.len() && got != pattern(a, i).wrapping_add(pattern(b, i)) {
                // SAFETY: nothing else uses `tally`.
                unsafe { record(tally, [i as u64, a, b, got]) }
            }
        };
        check(loaded[0]);
        check(loaded[1]);
        check(loaded[2]);
        check(loaded[3]);
    }
}

/// # Safety
/// Other threads use `tally` through this function alone.
#[inline(always)]
unsafe fn record(tally: Output<u64>, [index, a, b, got]: [u64; RECORD]) {
    // SAFETY: the count is changed only atomically, and no other thread gets this number from it.
    unsafe {
        let number = tally.fetch_add(0, 1) as usize;
        if number < (tally.len() - 1) / RECORD {
            let start = 1 + number * RECORD;
            tally.set(start, index);
            tally.set(start + 1, a);
            tally.set(start + 2, b);
            tally.set(start + 3, got);
        }
    }
}
