//! How element-wise work divides among threads.
//!
//! ```text
//! | head | pack | pack | ... | pack | tail |
//!        ^ the output is aligned to a cache line here
//! ```
//!
//! The head and the tail are done one element at a time. An input that is aligned differently
//! from the output is still read in aligned packs: two of them, shifted into one.

use crate::arguments::Arguments;
use crate::hopper::Handover;
use crate::pack::PACK_BYTES;
use crate::thread::Thread;

const CACHE_LINE: usize = 128;

/// The division of one launch's work. The host makes it once, for all threads.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Plan {
    /// Elements before the first pack.
    pub head: usize,
    /// Whole packs.
    pub packs: usize,
    /// How many threads, from the first to start, fetch their packs into the L2 while the previous
    /// launch ends.
    pub prefetched: u32,
    /// 1 to load the inputs as the last to be evicted from the L2, or 0.
    pub holds_inputs: u16,
    pub handover: Handover,
    /// Block `n` does the work of block `first_block + n * block_step`, which is one instruction.
    first_block: u32,
    block_step: i32,
}

// SAFETY: it is a `repr(C)` struct of integers, with no padding.
unsafe impl Arguments for Plan {}

impl Plan {
    /// Divides `len` elements of `size` bytes, at these addresses, and asks for nothing else.
    #[inline]
    pub fn new(inputs: &[usize], out: usize, len: usize, size: usize) -> Self {
        let bytes = len * size;
        // A shifted read reaches up to a pack either side, and must stay inside the input.
        let is_shifted = inputs.iter().any(|input| (input ^ out) % PACK_BYTES != 0);
        let margin = if is_shifted { PACK_BYTES } else { 0 };
        let head = bytes.min(margin + (out + margin).wrapping_neg() % CACHE_LINE);
        Self {
            head: head / size,
            packs: (bytes - head).saturating_sub(margin) / PACK_BYTES,
            prefetched: 0,
            holds_inputs: 0,
            handover: Handover::AtEnd,
            first_block: 0,
            block_step: 1,
        }
    }

    /// Has the first block to start take the arrays' end. The grid must be a line of this many blocks.
    #[inline]
    pub fn turn_round(&mut self, blocks: u32) {
        self.first_block = blocks - 1;
        self.block_step = -1;
    }

    pub fn is_backwards(&self) -> bool {
        self.block_step < 0
    }

    /// The thread whose work this one does.
    #[inline(always)]
    pub fn place_of(&self, mut thread: Thread) -> Thread {
        let steps = thread.block_idx.x.wrapping_mul(self.block_step as u32);
        thread.block_idx.x = self.first_block.wrapping_add(steps);
        thread
    }

    /// Elements in the head and the tail together.
    #[inline]
    pub fn edges(&self, len: usize, size: usize) -> usize {
        len - self.packs * (PACK_BYTES / size)
    }

    /// Whether [`Tuned`](super::Tuned) can follow this plan. Shifted inputs always give a head.
    #[inline]
    pub fn suits_tuned_kernel(&self) -> bool {
        // The margin leaves room for the tail's threads, and for the last block's spare ones.
        self.head == 0 && self.packs <= (u32::MAX - (1 << 16)) as usize
    }
}
