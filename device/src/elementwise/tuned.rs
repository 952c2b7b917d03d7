//! The kernels for the common case: aligned arrays, one dimension, and a grid that covers them.
//!
//! They have no loop, and their index has 32 bits. That keeps them near the memory's speed even
//! when multiprocessors or clock cycles are short.

use super::function::Function;
use super::operands::{Operands, Parameters};
use super::plan::Plan;
use crate::declaration::{Declaration, EntryName};
use crate::hopper;
use crate::pack::PACK_BYTES;
use crate::scalar::Scalar;
use crate::thread::Thread;
use core::marker::PhantomData;
use core::mem::size_of;

/// The kernel that applies `F` in the common case, one pack a thread.
///
/// A launch must meet these conditions. The arrays have one length, and each input is the output
/// or does not overlap it. The plan was made for them, and suits this kernel. The grid and the
/// block have one dimension, and just cover the packs and the tail's elements.
pub struct Tuned<F, const N: usize>(PhantomData<F>);

/// As [`Tuned`], with two packs a thread, and so half the threads.
///
/// A few multiprocessors need that many loads in flight to keep the memory busy. On a whole GPU it
/// is a little slower. It neither prefetches nor holds its inputs.
pub struct Paired<F, const N: usize>(PhantomData<F>);

// SAFETY: `Function` guarantees that the entry of this name takes these arguments and calls `run`.
unsafe impl<F: Function<S::Wide, N>, S: Scalar, const N: usize> Declaration<S> for Tuned<F, N> {
    const NAME: EntryName = EntryName { kernel: "tuned", element: S::NAME, ..F::NAME };
    const TYPES: &'static [&'static str] = F::TYPES;
    type Arguments = Parameters<S, F::Scalars, N>;

    #[inline(always)]
    unsafe fn run(thread: Thread, (inputs, out, plan, scalars): Self::Arguments) {
        let operands = Operands::<F, S, N>::new(inputs, out, scalars, 0);
        let number = |thread: Thread| thread.block_idx.x * thread.block_dim.x + thread.thread_idx.x;
        let (i, is_early) = (number(plan.place_of(thread)), number(thread) < plan.prefetched);
        operands.await_previous_launch(plan, i as usize, is_early & (i < plan.packs as u32));
        // SAFETY: the plan's packs are in bounds and aligned, and no other thread has this `i`.
        unsafe {
            if i >= plan.packs as u32 {
                in_tail(&operands, plan, i, out.len());
            } else if hopper::IS_AVAILABLE && plan.holds_inputs != 0 {
                operands.pack::<false, true>(i as usize);
            } else {
                operands.pack::<false, false>(i as usize);
            }
        }
    }
}

// SAFETY: `Function` guarantees that the entry of this name takes these arguments and calls `run`.
unsafe impl<F: Function<S::Wide, N>, S: Scalar, const N: usize> Declaration<S> for Paired<F, N> {
    const NAME: EntryName = EntryName { kernel: "paired", element: S::NAME, ..F::NAME };
    const TYPES: &'static [&'static str] = F::TYPES;
    type Arguments = Parameters<S, F::Scalars, N>;

    #[inline(always)]
    unsafe fn run(thread: Thread, (inputs, out, plan, scalars): Self::Arguments) {
        let operands = Operands::<F, S, N>::new(inputs, out, scalars, 0);
        let thread = plan.place_of(thread);
        let first = 2 * thread.block_idx.x * thread.block_dim.x + thread.thread_idx.x;
        let (second, packs) = (first + thread.block_dim.x, plan.packs as u32);
        operands.await_previous_launch(plan, 0, false);
        // SAFETY: the plan's packs are in bounds and aligned, and no other thread has these two.
        unsafe {
            if second < packs {
                // All loads come first, since the compiler must assume that a store changes them.
                let early = operands.load::<false, false>(first as usize);
                let late = operands.load::<false, false>(second as usize);
                operands.store(first as usize, early);
                operands.store(second as usize, late);
                return;
            }
            if first < packs {
                operands.pack::<false, false>(first as usize);
            } else {
                in_tail(&operands, plan, first, out.len());
            }
            in_tail(&operands, plan, second, out.len());
        }
    }
}

/// The places after the last pack stand for the tail's elements, and then for nothing.
///
/// # Safety
/// `place` is not a pack and is this thread's alone, and the arrays have `len` elements.
#[inline(always)]
unsafe fn in_tail<F: Function<S::Wide, N>, S: Scalar, const N: usize>(
    operands: &Operands<F, S, N>,
    plan: Plan,
    place: u32,
    len: usize,
) {
    let index = plan.packs * (PACK_BYTES / size_of::<S>()) + (place - plan.packs as u32) as usize;
    if index < len {
        // SAFETY: it is in bounds, and the caller guarantees that it is this thread's alone.
        unsafe { operands.element(index) }
    }
}
