//! The kernel for every other case: any alignment, any grid and block, and any length.

use super::function::Function;
use super::operands::{Operands, Parameters};
use crate::declaration::{Declaration, EntryName};
use crate::hopper;
use crate::pack::PACK_BYTES;
use crate::scalar::Scalar;
use crate::thread::Thread;
use core::marker::PhantomData;
use core::mem::size_of;

/// The kernel that applies `F` in any case. When the grid is smaller than the data, each thread
/// strides on.
///
/// A launch must meet these conditions. The arrays have one length, and each input is the output
/// or does not overlap it. The plan was made for them.
pub struct General<F, const N: usize>(PhantomData<F>);

// SAFETY: `Function` guarantees that the entry of this name takes these arguments and calls `run`.
unsafe impl<F: Function<S::Wide, N>, S: Scalar, const N: usize> Declaration<S> for General<F, N> {
    const NAME: EntryName = EntryName { kernel: "general", element: S::NAME, ..F::NAME };
    const TYPES: &'static [&'static str] = F::TYPES;
    type Arguments = Parameters<S, F::Scalars, N>;

    #[inline(always)]
    unsafe fn run(thread: Thread, (inputs, out, plan, scalars): Self::Arguments) {
        let (first, stride) = (plan.place_of(thread).index(), thread.count());
        let is_early = thread.index() < plan.prefetched as usize;
        let body = Operands::<F, S, N>::new(inputs, out, scalars, plan.head);
        body.await_previous_launch(plan, first, is_early & (first < plan.packs));

        let offsets = body.inputs.iter().fold(0, |all, &input| all | input as usize);
        let holds_inputs = hopper::IS_AVAILABLE && plan.holds_inputs != 0;
        // SAFETY: the plan's packs are in bounds and aligned in the output, and have a margin in
        // inputs that are shifted. No other thread has this thread's indices.
        unsafe {
            match (offsets % PACK_BYTES != 0, holds_inputs) {
                (false, false) => {
                    stride_on(first, stride, plan.packs, |i| body.pack::<false, false>(i))
                }
                (false, true) => {
                    stride_on(first, stride, plan.packs, |i| body.pack::<false, true>(i))
                }
                (true, false) => {
                    stride_on(first, stride, plan.packs, |i| body.pack::<true, false>(i))
                }
                (true, true) => {
                    stride_on(first, stride, plan.packs, |i| body.pack::<true, true>(i))
                }
            }
        }

        let whole = Operands::<F, S, N>::new(inputs, out, scalars, 0);
        let packed = plan.packs * (PACK_BYTES / size_of::<S>());
        stride_on(first, stride, out.len().saturating_sub(packed), |edge| {
            // SAFETY: the element is in the head or the tail, and no other thread has this `edge`.
            unsafe { whole.element(if edge < plan.head { edge } else { edge + packed }) }
        });
    }
}

#[inline(always)]
fn stride_on(mut index: usize, stride: usize, end: usize, work: impl Fn(usize)) {
    while index < end {
        work(index);
        index += stride;
    }
}
