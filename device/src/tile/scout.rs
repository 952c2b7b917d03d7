//! A **scout** is one more warp in a block, which loads whole arrays into the first-level cache while the others work.
//!
//! A few threads that all walk one array would otherwise wait together for each of its sectors. No prefetch instruction reaches
//! that cache. The scout stops when the work has ended, so a short launch does not wait for it.

use crate::arguments::Arguments;
use crate::geometry::Geometry;
use crate::thread::Thread;

const WARP: usize = Thread::WARP as usize;
const SECTOR: usize = 32;
/// That each of its threads makes before it looks whether the work has ended.
const LOADS: usize = 4;

/// For a launch whose block is a line of whole warps.
pub fn add_scout(Geometry { grid, block: [threads, ..], .. }: Geometry) -> Geometry {
    Geometry::new(grid, [threads + Thread::WARP, 1, 1]).with_shared_bytes(4)
}

/// Gives `work` this thread as if there were no scout, unless it is one of the scout's. That loads the first `bytes` of each.
///
/// # Safety
/// The whole block makes this call, once, and the arrays are valid. The launch has a scout unless `bytes` is 0.
#[inline(always)]
pub unsafe fn with_scout(
    arguments: impl Arguments,
    bytes: usize,
    mut thread: Thread,
    work: impl FnOnce(Thread),
) {
    let mut has_whole = false;
    arguments.for_each(&mut |argument| {
        has_whole |= argument.extent.map_or(false, |array| array.is_whole)
    });
    let has_ended = (has_whole && bytes > 0).then(|| thread.dynamic_shared::<u32>(0, 1));
    // SAFETY: the flag is written before the barrier, and used atomically after it. Each sector is within its array.
    unsafe {
        if let Some(has_ended) = has_ended {
            thread.block_dim.x -= Thread::WARP;
            if thread.thread_idx.x == 0 {
                has_ended.set(0, 0);
            }
            thread.sync_block();
            if let Some(lane) = thread.thread_idx.x.checked_sub(thread.block_dim.x) {
                return arguments.for_each(&mut |argument| {
                    let whole = argument.extent.filter(|array| array.is_whole);
                    let (start, sectors) = whole.map_or((0, 0), |it| {
                        (it.start, bytes.min(it.len * it.element_size) / SECTOR)
                    });
                    let (mut next, mut seen) = (lane as usize, 0);
                    // No byte is that large, but the assembler cannot tell. It would drop loads that have no use.
                    let never = bytes as u32;
                    while next < sectors && has_ended.fetch_add(0, 0) == 0 && seen != never {
                        seen = (0..LOADS).fold(0, |seen, n| {
                            seen | touch(start + SECTOR * (next + n * WARP).min(sectors - 1))
                        });
                        next += LOADS * WARP;
                    }
                });
            }
        }
        work(thread);
        if let (Some(has_ended), 0) = (has_ended, thread.thread_idx.x) {
            has_ended.fetch_add(0, 1);
        }
    }
}

/// Loads a byte, which may be padding.
#[inline(always)]
unsafe fn touch(_address: usize) -> u32 {
    #[cfg(target_os = "cuda")]
    // SAFETY: the caller guarantees the byte.
    unsafe {
        let byte;
        core::arch::asm!("ld.global.u8 {}, [{}];", out(reg32) byte, in(reg64) _address);
        byte
    }
    #[cfg(not(target_os = "cuda"))]
    0
}
