//! How a transform's work divides among threads.
//!
//! ```text
//! | head | row | row | ... | row | tail |
//!        ^ the first output is aligned to a cache line here
//! ```
//!
//! The head and the tail are its **edges**, and are done one element at a time.

use super::function::{Operands, Transform};
use super::hopper::Handover;
use super::operand::{Operand, Packed};
use crate::arguments::Arguments;
use crate::thread::Thread;

const CACHE_LINE: usize = 128;

/// How the rows are moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Path {
    /// In aligned packs.
    Aligned,
    /// An input is off alignment. It is still read in aligned packs: one more of them, shifted into place.
    Shifted,
    /// The outputs cannot all be aligned at once. A warp's threads then take consecutive elements, one at a time.
    Scattered,
}

/// The division of one launch's work. The host makes it once, for all threads.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Plan {
    /// The first element's index. It is not 0 where the arrays are pieces of longer ones.
    pub first: usize,
    /// Elements before the first row.
    pub head: usize,
    pub rows: usize,
    /// Elements in the head and the tail together.
    pub edges: usize,
    /// How many threads, from the first to start, fetch their rows into the L2 while the previous launch ends. For
    /// [`Spread`](super::Spread), it is the bytes of each whole array that a block's scout loads.
    pub prefetched: u32,
    /// Whether aligned inputs are loaded as the last to be evicted from the L2.
    pub holds_inputs: bool,
    pub path: Path,
    pub handover: Handover,
    /// Block `n` does the work of block `first_block + n * block_step`, which is one instruction.
    first_block: u32,
    block_step: i32,
}

// SAFETY: it is a `repr(C)` struct of integers, with no padding.
unsafe impl Arguments for Plan {}

impl Plan {
    /// Divides `len` elements of these arrays, and asks for nothing else.
    #[inline]
    pub fn new<F: Transform<T>, T>(
        arguments: F::Arguments,
        returned: F::Returned,
        first: usize,
        len: usize,
    ) -> Self {
        let (outputs, lanes, mut lead) =
            (F::outputs(arguments, returned), Operands::<F, T>::LANES, None);
        outputs.each_array(0, &mut |start, size| lead = lead.or(Some((start as usize, size))));
        let (start, size) = lead.unwrap_or_default();
        let is_on_line = |head: &usize| (start + head * size) % CACHE_LINE == 0;
        let head_from = |least| (least..least + CACHE_LINE).find(is_on_line).unwrap_or(least);
        let head = head_from(0);
        let rows_after = |head: usize| len.saturating_sub(head) / lanes;
        let (path, head, rows) = if !outputs.is_aligned::<Packed<Operands<F, T>>>(head) {
            let warps =
                if F::Outputs::COUNT > 1 { rows_after(head) / Thread::WARP as usize } else { 0 };
            (Path::Scattered, head, warps * Thread::WARP as usize)
        } else if arguments.is_aligned::<Packed<Operands<F, T>>>(head) {
            (Path::Aligned, head, rows_after(head))
        } else {
            // A shifted read reaches up to a pack either side, and must stay inside the input.
            (Path::Shifted, head_from(lanes), rows_after(head_from(lanes) + lanes))
        };
        Self {
            first,
            head: head.min(len),
            rows,
            edges: len - rows * lanes,
            prefetched: 0,
            holds_inputs: false,
            path,
            handover: Handover::AtEnd,
            first_block: 0,
            block_step: 1,
        }
    }

    /// Makes every element an edge.
    #[inline]
    pub fn spread(&mut self, len: usize) {
        (self.head, self.rows, self.edges) = (0, 0, len);
    }

    /// Has the first block to start take the arrays' end. The grid must be a line of this many blocks.
    #[inline]
    pub fn reverse(&mut self, blocks: u32) {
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

    /// Whether [`Tuned`](super::Tuned) and [`Paired`](super::Paired) can follow it.
    #[inline]
    pub fn suits_tuned_kernel(&self) -> bool {
        // The margin leaves room for the tail's threads, and for the last block's spare ones.
        self.path == Path::Aligned && self.head == 0 && self.rows <= (u32::MAX - (1 << 16)) as usize
    }
}
