//! The steps that the element-wise kernels are made of.

use super::function::Function;
use super::plan::Plan;
use crate::array::{Input, Output};
use crate::hopper;
use crate::pack::Pack;
use crate::scalar::Scalar;
use core::array::from_fn;

/// What the kernels take: the inputs, the output, the plan and the function's scalars.
pub type Parameters<S, Scalars, const N: usize> = ([Input<S>; N], Output<S>, Plan, Scalars);

/// Arrays from some element on, and what to compute from them.
pub struct Operands<F: Function<S::Wide, N>, S: Scalar, const N: usize> {
    pub inputs: [*const S; N],
    pub out: *mut S,
    pub scalars: F::Scalars,
}

impl<F: Function<S::Wide, N>, S: Scalar, const N: usize> Operands<F, S, N> {
    #[inline(always)]
    pub fn new(inputs: [Input<S>; N], out: Output<S>, scalars: F::Scalars, first: usize) -> Self {
        let inputs = from_fn(|n| inputs[n].address().wrapping_add(first));
        Self { inputs, out: out.address().wrapping_add(first), scalars }
    }

    /// Waits for the previous launch, and meanwhile fetches this pack of each input if asked to.
    #[inline(always)]
    pub fn await_previous_launch(&self, plan: Plan, pack: usize, prefetch: bool) {
        plan.handover.await_previous_launch(|| {
            if prefetch {
                for input in self.inputs {
                    hopper::prefetch(input.cast::<Pack>().wrapping_add(pack));
                }
            }
        });
    }

    /// Does one element.
    ///
    /// # Safety
    /// It is within the arrays, and is this thread's alone.
    #[inline(always)]
    pub unsafe fn element(&self, index: usize) {
        // SAFETY: the caller guarantees that the element is in bounds and this thread's alone.
        unsafe {
            let inputs = from_fn(|n| (*self.inputs[n].add(index)).widen());
            *self.out.add(index) = S::narrow(F::apply(inputs, self.scalars));
        }
    }

    /// Does one pack.
    ///
    /// # Safety
    /// It is within the arrays, is this thread's alone, and is aligned in the output. In the
    /// inputs it is aligned too, or with `SHIFTED` has a pack's margin on each side.
    #[inline(always)]
    pub unsafe fn pack<const SHIFTED: bool, const HOLD: bool>(&self, index: usize) {
        // SAFETY: the caller guarantees what both steps need.
        unsafe { self.store(index, self.load::<SHIFTED, HOLD>(index)) }
    }

    /// The first half of [`pack`](Self::pack), with its conditions.
    #[inline(always)]
    pub unsafe fn load<const SHIFTED: bool, const HOLD: bool>(&self, index: usize) -> [Pack; N] {
        from_fn(|n| {
            let from = self.inputs[n].cast::<Pack>().wrapping_add(index);
            // SAFETY: the caller guarantees the alignment, or the margin, that the read needs.
            unsafe {
                match SHIFTED {
                    true => Pack::read_shifted::<HOLD>(from),
                    false => Pack::read::<HOLD>(from),
                }
            }
        })
    }

    /// The second half of [`pack`](Self::pack), with its conditions.
    #[inline(always)]
    pub unsafe fn store(&self, index: usize, packs: [Pack; N]) {
        let low = F::apply_to_lanes::<S>(from_fn(|n| packs[n].0), self.scalars);
        let high = F::apply_to_lanes::<S>(from_fn(|n| packs[n].1), self.scalars);
        // SAFETY: the caller guarantees that this pack is in bounds, aligned and this thread's alone.
        unsafe { Pack(low, high).write(self.out.cast::<Pack>().add(index)) };
    }
}
