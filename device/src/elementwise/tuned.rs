//! The kernel for the common case: aligned arrays, one dimension, and a thread for each pack.
//!
//! It has no loop, and its index has 32 bits. That keeps it at the memory's speed even when
//! multiprocessors or clock cycles are short.

use super::function::Function;
use super::operands::{Operands, Parameters};
use crate::declaration::{Declaration, EntryName};
use crate::hopper;
use crate::pack::PACK_BYTES;
use crate::scalar::Scalar;
use crate::thread::Thread;
use core::marker::PhantomData;
use core::mem::size_of;

/// The kernel that applies `F` in the common case.
///
/// A launch must meet these conditions. The arrays have one length, and each input is the output
/// or does not overlap it. The plan was made for them, and suits this kernel. The grid and the
/// block have one dimension, and just cover the packs and the tail's elements.
pub struct Tuned<F, const N: usize>(PhantomData<F>);

// SAFETY: `Function` guarantees that the entry of this name takes these arguments and calls `run`.
unsafe impl<F: Function<S::Wide, N>, S: Scalar, const N: usize> Declaration<S> for Tuned<F, N> {
    const NAME: EntryName = EntryName { kernel: "tuned", element: S::NAME, function: F::NAME };
    const MAY_OVERLAP: bool = true;
    type Arguments = Parameters<S, F::Scalars, N>;

    #[inline(always)]
    unsafe fn run(thread: Thread, (inputs, out, plan, scalars): Self::Arguments) {
        let operands = Operands::<F, S, N>::new(inputs, out, scalars, 0);
        let i = thread.block_idx.x * thread.block_dim.x + thread.thread_idx.x;
        let packs = plan.packs as u32;
        operands.await_previous_launch(i as usize, i < plan.prefetched);
        // SAFETY: the plan's packs are in bounds and aligned, the tail's element is checked against
        // the length, and no other thread has this `i`.
        unsafe {
            if i >= packs {
                let in_tail = plan.packs * (PACK_BYTES / size_of::<S>()) + (i - packs) as usize;
                if in_tail < out.len() {
                    operands.element(in_tail);
                }
            } else if hopper::IS_AVAILABLE && plan.holds_inputs != 0 {
                operands.pack::<false, true>(i as usize);
            } else {
                operands.pack::<false, false>(i as usize);
            }
        }
    }
}
