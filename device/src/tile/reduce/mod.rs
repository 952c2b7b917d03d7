//! The kernels of a function with `#[reduce]`. Each reduces every row of an [`Area`], in one launch.
//!
//! The order is *pairwise*: combine neighbours in pairs, then neighbouring results in pairs, and so on, with an odd last
//! one carried on unchanged. All that divides a row is a power of two long, so combining within each part keeps that order.
//!
//! A **team** is 1 to 32 neighbouring threads of a warp. It reduces one **segment** of a row. The kernels differ only in how
//! it does that, and `team.rs` joins the segments.

mod packs;
mod runs;
mod span;
mod team;

pub use span::{Area, Sizes, Span};

use super::function::{value_at, Reduction};
use super::operand::{Operand, Sink};
use crate::array::Output;
use crate::declaration::{Declaration, EntryName};
use crate::thread::Thread;
use core::marker::PhantomData;
use team::Work;

/// A warp's threads load packs side by side. It is for a function that the memory holds back.
pub struct Packs<F>(PhantomData<F>);

/// Each thread takes a run of consecutive elements, and so needs few shuffles. It is for a function that loads little.
pub struct Runs<F>(PhantomData<F>);

/// As [`Runs`], with one copy of the function. It is for few or heavy elements.
pub struct Singles<F>(PhantomData<F>);

/// As a transform's [`Weight`](super::Weight).
pub struct ValueWeight<F>(PhantomData<F>);

#[inline(always)]
unsafe fn weight<F: Reduction<T>, T>(work: Work<F, T>, thread: Thread) {
    let i = thread.thread_idx.x as usize;
    // SAFETY: it never runs.
    unsafe {
        let value = value_at::<F, T>(work.arguments, i, work.span.area.place(i, i));
        Sink::write(work.returned, i, F::combine(Operand::at(work.returned, i), value));
    }
}

macro_rules! kernels {
    ($($kernel:ident $name:literal: $run:expr;)*) => {$(
        // SAFETY: `Reduction` guarantees that the entry of this name takes these arguments and calls `run`.
        unsafe impl<F: Reduction<T>, T> Declaration<T> for $kernel<F> {
            const NAME: EntryName = EntryName { kernel: $name, ..F::NAME };
            const TYPES: &'static [&'static str] = F::TYPES;
            type Arguments = (F::Arguments, F::Returned, Output<u32>, Span);

            /// The span was made for the arrays and for this kernel, and the launch has its geometry. There is a
            /// result for each row, and the scratch memory is as [`Span::scratch_words`] says. What is written overlaps nothing.
            #[inline(always)]
            unsafe fn run(thread: Thread, (arguments, returned, scratch, span): Self::Arguments) {
                // SAFETY: the launch meets those conditions.
                unsafe { $run(Work::<F, T> { arguments, returned, scratch, span }, thread) }
            }
        }
    )*};
}

kernels! {
    Packs "reduce": packs::reduce;
    Runs "runs": runs::reduce::<F, T, true>;
    Singles "spread": runs::reduce::<F, T, false>;
    ValueWeight "vecadd_weight": weight;
}
