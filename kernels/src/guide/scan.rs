//! Running totals in one pass. Each block hands its total on to the later ones, through a flag.

use vecadd_device::prelude::*;

/// Threads in a block, each of which has one element.
pub const BLOCK: usize = 256;
const WARP: usize = Thread::WARP as usize;

/// What a block has told the later ones. It starts as 0, which is nothing.
const OWN_TOTAL: u32 = 1;
const RUNNING_TOTAL: u32 = 2;

kernel! {
    /// Replaces each value with the sum of all up to it. There must be a thread for each, in blocks of [`BLOCK`]. `flags` has
    /// a zero for each block and one more, and `totals` has two elements for each block.
    pub unsafe fn scan(thread: Thread, values: Output<u64>, flags: Output<u32>, totals: Output<u64>) {
        let (number, of_warps, before) = (shared![u32; 1], shared![u64; BLOCK / WARP], shared![u64; 1]);
        let place = thread.thread_idx.x as usize;
        // SAFETY: barriers part each shared element's writer from its readers. A total is written once, before the flag that
        // tells of it, and is read only after that flag. A block waits only for those that started before it.
        unsafe {
            // A GPU may start blocks in any order, so they number themselves.
            if place == 0 {
                number.set(0, flags.fetch_add(flags.len() - 1, 1));
            }
            thread.sync_block();
            let block = number.get(0) as usize;
            let i = block * BLOCK + place;

            let mut sum = if i < values.len() { values.get(i) } else { 0 };
            for distance in [1, 2, 4, 8, 16] {
                let earlier = thread.shuffle_up(sum, distance);
                sum += if thread.lane() >= distance { earlier } else { 0 };
            }
            if place % WARP == WARP - 1 {
                of_warps.set(place / WARP, sum);
            }
            thread.sync_block();
            sum += (0..place / WARP).map(|warp| of_warps.get(warp)).sum::<u64>();

            if place == BLOCK - 1 {
                let tell = |flag: u32, total: u64| {
                    totals.set(2 * block + flag as usize - 1, total);
                    flags.store_release(block, flag);
                };
                tell(OWN_TOTAL, sum);
                let (mut earlier, mut unseen) = (0, block);
                while unseen > 0 {
                    let flag = flags.load_acquire(unseen - 1);
                    if flag != 0 {
                        earlier += totals.get(2 * (unseen - 1) + flag as usize - 1);
                        unseen = if flag == RUNNING_TOTAL { 0 } else { unseen - 1 };
                    }
                }
                tell(RUNNING_TOTAL, earlier + sum);
                before.set(0, earlier);
            }
            thread.sync_block();
            if i < values.len() {
                values.set(i, before.get(0) + sum);
            }
        }
    }
}
