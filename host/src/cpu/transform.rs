//! A transform on one thread.

use super::dispatch::Set;
use super::instructions::{HALVES_IN_LINE, Instructions, LINE, Line, Loop};
use std::ops::Range;
use vecadd_device::tile::{Operand, Sink, Transform};

const PREFETCH_DISTANCE: usize = 2048;

/// With `streaming`, the outputs are written past the cache.
///
/// # Safety
/// The arrays are in host memory, and have this range. Nothing else writes that, or reads it in an output.
pub unsafe fn transform_range<F: Transform<T>, T>(
    arguments: F::Arguments,
    outputs: F::Outputs,
    range: Range<usize>,
    streaming: bool,
) {
    // SAFETY: the caller guarantees the arrays, and the processor has the set that `widest` returns.
    unsafe { Set::widest().run(Lines::<F, T> { arguments, outputs, range, streaming }) }
}

struct Lines<F: Transform<T>, T> {
    arguments: F::Arguments,
    outputs: F::Outputs,
    range: Range<usize>,
    streaming: bool,
}

/// The `unsafe` methods need a processor that has `I`, and a step's elements from `first` on.
impl<F: Transform<T>, T> Lines<F, T> {
    /// Elements that are done together: as many as fill a line of the widest output.
    const STEP: usize = LINE.div_ceil(F::Outputs::WIDEST.next_power_of_two());

    /// Also needs that many elements of this size at `from`, which is aligned to a word.
    #[inline(always)]
    unsafe fn store<I: Instructions>(&self, to: *mut u8, from: *const u8, size: usize) {
        // SAFETY: the caller guarantees both sides, and only a whole and aligned line is streamed.
        unsafe {
            match self.streaming && size * Self::STEP == LINE && to.addr().is_multiple_of(LINE) {
                true => I::stream(to.cast(), from.cast::<Line>().read_unaligned()),
                false => to.copy_from_nonoverlapping(from, size * Self::STEP),
            }
        }
    }

    /// All is read before anything is written, so the compiler can vectorise it though arrays may be the same.
    #[inline(always)]
    unsafe fn step<I: Instructions>(&self, first: usize) {
        let mut rows = F::Outputs::blank();
        // SAFETY: the caller guarantees the elements, and a row has room for a line or for one element.
        unsafe {
            for lane in 0..Self::STEP {
                // It does not wrap, but a check for that would keep the loop from being vectorised.
                let index = first.wrapping_add(lane);
                F::Outputs::set_lane(&mut rows, lane, F::value(self.arguments.at(index), index));
            }
            self.outputs
                .each_row(first, &rows, &mut |to, row, size| self.store::<I>(to, row, size));
        }
    }

    /// The compiler does not find the processor's conversions by itself. All the arrays must hold `f16`.
    #[inline(always)]
    unsafe fn step_in_f32<I: Instructions>(&self, first: usize) {
        let (mut inputs, mut results) = ([[0.0; HALVES_IN_LINE]; 6], [[0.0; HALVES_IN_LINE]; 3]);
        let (mut starts, mut count) = ([std::ptr::null(); 9], 0);
        (self.arguments, self.outputs)
            .each_array(first, &mut |start, _| (starts[count], count) = (start, count + 1));
        let (read, written) = starts[..count].split_at(F::Arguments::BYTES / 2);
        // SAFETY: the caller guarantees the set, and a line of each array.
        unsafe {
            for (line, start) in inputs.iter_mut().zip(read) {
                *line = I::widen_f16(start.cast());
            }
            for lane in 0..HALVES_IN_LINE {
                let (mut inputs, mut results) = (inputs.iter(), results.iter_mut());
                let put = |value| results.next().map_or((), |line| line[lane] = value);
                F::of_floats(
                    self.arguments,
                    first.wrapping_add(lane),
                    || inputs.next().map_or(0.0, |line| line[lane]),
                    put,
                );
            }
            for (line, start) in results.iter().zip(written) {
                self.store::<I>(start.cast_mut(), I::narrow_f16(*line).0.as_ptr().cast(), 2);
            }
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

impl<F: Transform<T>, T> Loop for Lines<F, T> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<I: Instructions>(self) {
        let (Range { start, end }, mut head) = (self.range.clone(), 0);
        self.outputs.each_array(start, &mut |at, size| {
            if size == F::Outputs::WIDEST {
                head = at.addr().wrapping_neg() % LINE / size;
            }
        });
        let body = end.min(start + head);
        let tail = body + (end - body) / Self::STEP * Self::STEP;
        let _fence = self.streaming.then(|| Fence(I::fence));
        // SAFETY: every index is within the range, and the caller guarantees the set.
        unsafe {
            for i in (start..body).chain(tail..end) {
                self.outputs.write(i, F::value(self.arguments.at(i), i));
            }
            for first in (body..tail).step_by(Self::STEP) {
                self.arguments.each_array(first, &mut |at, size| {
                    for line in 0..(size * Self::STEP).div_ceil(LINE) {
                        I::prefetch(at.wrapping_add(PREFETCH_DISTANCE + line * LINE));
                    }
                });
                if F::IS_F16_IN_F32 { self.step_in_f32::<I>(first) } else { self.step::<I>(first) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::{Element, Number};
    use crate::verifier::verify;
    use vecadd_device::{Input, Output, Scalar, bf16, f16};
    use vecadd_kernels::add::add;

    fn check<T: Element + Scalar>(set: Set, streaming: bool, offset: usize, len: usize) {
        let noise = |i: usize| {
            T::from_low_bits((i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
        };
        let a: Vec<T> = (1..=len).map(noise).collect();
        let b: Vec<T> = (1..=len).map(|i| noise(i * i + 7)).collect();
        let mut out = vec![T::default(); offset + len + LINE];
        // SAFETY: three vectors of at least `len`, and a supported instruction set.
        unsafe {
            let arguments = (Input::new(a.as_ptr(), len), Input::new(b.as_ptr(), len));
            let outputs = (Output::new(out[offset..].as_mut_ptr(), len),);
            set.run(Lines::<add, T> { arguments, outputs, range: 0..len, streaming });
        }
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
        #[vecadd_device::transform]
        fn reciprocal(x: &mut u32) {
            *x = 1 / *x;
        }
        // SAFETY: the array has the range, and the set has no instructions of its own.
        let run = || unsafe {
            let mut zeros = [0u32; 100];
            let arrays = (Output::new(zeros.as_mut_ptr(), 100),);
            Lines::<reciprocal, ()> {
                arguments: arrays,
                outputs: arrays,
                range: 0..100,
                streaming: true,
            }
            .run::<Counting>()
        };
        assert!(std::panic::catch_unwind(run).is_err());
        assert_eq!(FENCES.get(), 1);
    }

    #[test]
    fn every_instruction_set_gives_the_reference_at_any_alignment() {
        let checks = [
            check::<f16>,
            check::<bf16>,
            check::<f32>,
            check::<f64>,
            check::<u8>,
            check::<u16>,
            check::<u32>,
            check::<u64>,
        ];
        for (set, check) in Set::supported().flat_map(|set| checks.map(|check| (set, check))) {
            for (offset, len) in [(0, 0), (1, 1), (3, 63), (0, 64), (7, 129), (33, 70_001)] {
                for streaming in [false, true] {
                    check(set, streaming, offset, len);
                }
            }
        }
    }
}
