//! A copy that writes past the cache.

use super::dispatch::Set;
use super::instructions::{Instructions, LINE, Line, Loop};
use crate::base::HostPointer;

struct StreamingCopy {
    from: *const u8,
    to: *mut u8,
    bytes: usize,
}

impl Loop for StreamingCopy {
    type Output = ();

    #[inline(always)]
    unsafe fn run<I: Instructions>(self) {
        let Self { from, to, bytes } = self;
        let head = bytes.min(to.addr().wrapping_neg() % LINE);
        let tail = head + (bytes - head) / LINE * LINE;
        // SAFETY: every offset is within the ranges, and from `head` on, `to` is aligned to a line.
        unsafe {
            to.copy_from_nonoverlapping(from, head);
            for i in (head..tail).step_by(LINE) {
                I::stream(to.add(i).cast(), from.add(i).cast::<Line>().read_unaligned());
            }
            to.add(tail).copy_from_nonoverlapping(from.add(tail), bytes - tail);
        }
        I::fence();
    }
}

/// Copies with streaming stores.
///
/// # Safety
/// Both addresses are good for `bytes`, and the ranges do not overlap.
pub unsafe fn copy_past_cache(from: HostPointer, to: HostPointer, bytes: usize) {
    // SAFETY: the caller guarantees the ranges, and the processor has the set that `widest` returns.
    unsafe { Set::widest().run(StreamingCopy { from: from.cast(), to: to.cast(), bytes }) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streaming_copy_moves_exactly_its_range() {
        let from: Vec<u8> = (0..1000).map(|i| (i % 255 + 1) as u8).collect();
        for set in Set::supported() {
            for (offset, bytes) in [(0, 0), (5, 3), (1, 200), (63, 1000)] {
                let (mut to, mut expected) = (vec![0; 1200], vec![0; 1200]);
                expected[offset..offset + bytes].copy_from_slice(&from[..bytes]);
                let copy =
                    StreamingCopy { from: from.as_ptr(), to: to[offset..].as_mut_ptr(), bytes };
                // SAFETY: both vectors hold the range, and the instruction set is supported.
                unsafe { set.run(copy) };
                assert_eq!(to, expected, "{set:?}");
            }
        }
    }
}
