//! Applies an element-wise function on one thread.

use super::dispatch::Set;
use super::instructions::{HALVES_IN_LINE, Instructions, LINE, Line, Loop};
use crate::base::{Dtype, Element, HostPointer, Number, Wide};
use crate::launch::Operands;
use std::array::from_fn;
use std::mem::MaybeUninit;
use vecadd_device::Scalar;
use vecadd_device::elementwise::Function;

const PREFETCH_DISTANCE: usize = 2048;

struct Map<F: Function<Wide<T>, N>, T: Element, const N: usize> {
    inputs: [*const T::VecaddInKernel; N],
    out: *mut T::VecaddInKernel,
    len: usize,
    scalars: F::Scalars,
    streaming: bool,
}

impl<F: Function<Wide<T>, N>, T: Element, const N: usize> Map<F, T, N> {
    fn new(operands: Operands<HostPointer>, scalars: F::Scalars, streaming: bool) -> Self {
        let inputs = from_fn(|n| operands.inputs()[n].cast::<T::VecaddInKernel>().cast_const());
        Self { inputs, out: operands.out().cast(), len: operands.len, scalars, streaming }
    }

    /// # Safety
    /// The inputs have this element.
    #[inline(always)]
    unsafe fn element(&self, index: usize) -> T::VecaddInKernel {
        // SAFETY: the caller guarantees that the element is in bounds.
        let inputs = from_fn(|n| unsafe { *self.inputs[n].add(index) }.widen());
        Scalar::narrow(F::apply(inputs, self.scalars))
    }

    /// # Safety
    /// The inputs have a line from element `first` on, and the processor has `I`.
    #[inline(always)]
    unsafe fn line<I: Instructions>(&self, first: usize) -> Line {
        // SAFETY: the caller guarantees the lines and the set. Each loop fills its whole result,
        // and `f16` is computed in `f32`.
        unsafe {
            if T::DTYPE == Dtype::F16 {
                // The compiler does not find the processor's conversions by itself.
                let mut wide = [[0f32; HALVES_IN_LINE]; N];
                for (line, input) in wide.iter_mut().zip(self.inputs) {
                    *line = I::widen_f16(input.add(first).cast());
                }
                let mut results = [0f32; HALVES_IN_LINE];
                for i in 0..HALVES_IN_LINE {
                    let inputs = from_fn(|n| *wide[n].as_ptr().cast::<Wide<T>>().add(i));
                    *results.as_mut_ptr().cast::<Wide<T>>().add(i) = F::apply(inputs, self.scalars);
                }
                return I::narrow_f16(results);
            }
            let mut line = MaybeUninit::<Line>::uninit();
            for i in 0..LINE / size_of::<T>() {
                line.as_mut_ptr().cast::<T::VecaddInKernel>().add(i).write(self.element(first + i));
            }
            line.assume_init()
        }
    }
}

/// Fences when dropped, since streamed lines need that after a panic in the function too.
struct Fence(fn());

impl Drop for Fence {
    #[inline(always)]
    fn drop(&mut self) {
        self.0();
    }
}

impl<F: Function<Wide<T>, N>, T: Element, const N: usize> Loop for Map<F, T, N> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<I: Instructions>(self) {
        let in_line = LINE / size_of::<T>();
        let head = self.len.min(self.out.addr().wrapping_neg() % LINE / size_of::<T>());
        let tail = head + (self.len - head) / in_line * in_line;
        let _fence = self.streaming.then(|| Fence(I::fence));
        // SAFETY: every index is within the arrays, and from `head` on, `out` is aligned to a line.
        unsafe {
            for i in (0..head).chain(tail..self.len) {
                *self.out.add(i) = self.element(i);
            }
            for first in (head..tail).step_by(in_line) {
                for input in self.inputs {
                    I::prefetch(input.add(first).cast::<u8>().wrapping_add(PREFETCH_DISTANCE));
                }
                let (line, to) = (self.line::<I>(first), self.out.add(first).cast::<Line>());
                if self.streaming { I::stream(to, line) } else { to.write(line) }
            }
        }
    }
}

/// Applies `F` on this thread. With `streaming`, the output is written past the cache.
///
/// # Safety
/// The operands are valid, and are `N` inputs of `T`.
pub unsafe fn map_lines<F: Function<Wide<T>, N>, T: Element, const N: usize>(
    operands: Operands<HostPointer>,
    scalars: F::Scalars,
    streaming: bool,
) {
    // SAFETY: the caller guarantees the operands, and the processor has the set that `widest` returns.
    unsafe { Set::widest().run(Map::<F, T, N>::new(operands, scalars, streaming)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verifier::verify;
    use crate::with_dtype;
    use vecadd_kernels::add::add;

    fn check<T: Element>(set: Set, streaming: bool, offset: usize, len: usize) {
        let noise = |i: usize| {
            T::from_low_bits((i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
        };
        let a: Vec<T> = (1..=len).map(noise).collect();
        let b: Vec<T> = (1..=len).map(|i| noise(i * i + 7)).collect();
        let mut out = vec![T::default(); offset + len + LINE];
        let inputs = [a.as_ptr(), b.as_ptr()].map(HostPointer::new);
        let operands =
            Operands::new::<T, 2>(inputs, HostPointer::new(out[offset..].as_mut_ptr()), len);
        // SAFETY: three vectors of at least `len`, and a supported instruction set.
        unsafe { set.run(Map::<add, T, 2>::new(operands, (), streaming)) };
        let found = verify(&a, &b, &out[offset..offset + len]).unwrap();
        assert!(found.passed(), "{set:?} {}: {found:?}", T::DTYPE);
        let mut outside = out[..offset].iter().chain(&out[offset + len..]);
        assert!(outside.all(|value| value.bits() == 0));
    }

    #[test]
    fn streamed_lines_are_fenced_after_a_panic() {
        thread_local!(static FENCES: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
        struct Counting;
        impl Instructions for Counting {
            fn fence() {
                FENCES.set(FENCES.get() + 1);
            }
        }
        vecadd_device::elementwise! {
            fn reciprocal(x: u32) -> u32 {
                1 / x
            }
        }
        let mut zeros = [0u32; 100];
        let at = HostPointer::new(zeros.as_mut_ptr());
        let map =
            || Map::<reciprocal, u32, 1>::new(Operands::new::<u32, 1>([at], at, 100), (), true);
        // SAFETY: the array is both the input and the output, and the set has no instructions of its own.
        assert!(std::panic::catch_unwind(|| unsafe { map().run::<Counting>() }).is_err());
        assert_eq!(FENCES.get(), 1);
    }

    #[test]
    fn every_instruction_set_gives_the_reference_at_any_alignment() {
        for (set, dtype) in Set::supported().flat_map(|set| Dtype::ALL.map(|dtype| (set, dtype))) {
            for (offset, len) in [(0, 0), (1, 1), (3, 63), (0, 64), (7, 129), (33, 70_001)] {
                for streaming in [false, true] {
                    with_dtype!(dtype, T => check::<T>(set, streaming, offset, len));
                }
            }
        }
    }
}
