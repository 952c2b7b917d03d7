//! A reduction on one thread, in the pairwise order.

use super::dispatch::Set;
use super::instructions::{Instructions, LINE, Loop};
use std::ops::Range;
use vecadd_device::Plain;
use vecadd_device::plain::zero;
use vecadd_device::tile::{Operand, Reduction};

/// Values that are combined at a time, in the first-level cache.
const BLOCK: usize = 512;
const PREFETCH_DISTANCE: usize = 4096;

/// Combines neighbours in pairs until one value is left. It overwrites `values`, which is not empty.
#[inline(always)]
pub fn pairwise<V: Copy>(values: &mut [V], combine: impl Fn(V, V) -> V) -> V {
    let mut count = values.len();
    while count > 1 {
        for i in 0..count / 2 {
            values[i] = combine(values[2 * i], values[2 * i + 1]);
        }
        values[count / 2] = values[count - 1];
        count = count.div_ceil(2);
    }
    values[0]
}

/// # Safety
/// The arrays are in host memory, and have this range, which is not empty.
pub unsafe fn reduce_range<F: Reduction<T, Value: Plain>, T>(
    arguments: F::Arguments,
    range: Range<usize>,
) -> F::Value {
    // SAFETY: the processor has the set that `widest` returns, and the caller guarantees the memory.
    unsafe { Set::widest().run(Reduce::<F, T> { arguments, range }) }
}

struct Reduce<F: Reduction<T>, T> {
    arguments: F::Arguments,
    range: Range<usize>,
}

impl<F: Reduction<T, Value: Plain>, T> Loop for Reduce<F, T> {
    type Output = F::Value;

    #[inline(always)]
    unsafe fn run<I: Instructions>(self) -> F::Value {
        let Self { arguments, range } = self;
        // `pending[n]` is the value of 2^n blocks that waits for its right-hand neighbour.
        let (mut pending, mut blocks) = ([zero(); usize::BITS as usize], 0usize);
        let mut values = [zero(); BLOCK];
        for first in range.clone().step_by(BLOCK) {
            arguments.each_array(first, &mut |at, size| {
                (0..BLOCK * size)
                    .step_by(LINE)
                    .for_each(|offset| I::prefetch(at.wrapping_add(PREFETCH_DISTANCE + offset)));
            });
            let count = BLOCK.min(range.end - first);
            for (n, value) in values[..count].iter_mut().enumerate() {
                // SAFETY: the element is in the range.
                *value = F::value(unsafe { arguments.at(first + n) }, first + n);
            }
            let of_block = match count {
                BLOCK => of_whole_block(&values, F::combine),
                _ => pairwise(&mut values[..count], F::combine),
            };
            let level = blocks.trailing_ones() as usize;
            pending[level] =
                pending[..level].iter().fold(of_block, |right, &left| F::combine(left, right));
            blocks += 1;
        }
        let last = blocks.trailing_zeros() as usize;
        let earlier = (last + 1..pending.len()).filter(|level| blocks >> level & 1 == 1);
        earlier.fold(pending[last], |right, level| F::combine(pending[level], right))
    }
}

/// Each step has its own array of a fixed length, which lets the compiler vectorise it.
#[inline(always)]
fn of_whole_block<V: Plain>(values: &[V; BLOCK], combine: impl Fn(V, V) -> V + Copy) -> V {
    #[inline(always)]
    fn halve<V: Plain, const HALF: usize>(values: &[V], combine: impl Fn(V, V) -> V) -> [V; HALF] {
        let mut halved = [zero(); HALF];
        for (value, &[left, right]) in halved.iter_mut().zip(values.as_chunks().0) {
            *value = combine(left, right);
        }
        halved
    }
    macro_rules! halved {
        ($values:expr; $($half:literal)*) => {{
            let values = $values;
            $(let values = &halve::<V, $half>(values, combine);)*
            values[0]
        }};
    }
    halved!(values; 256 128 64 32 16 8 4 2 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verifier::reference_dot;
    use vecadd_device::Input;
    use vecadd_kernels::dot::dot;

    #[test]
    fn every_instruction_set_sums_in_the_stated_order() {
        let values: Vec<f32> = (0..9000).map(|i| ((i * i) as f32).sin()).collect();
        for set in Set::supported() {
            for len in (1..1100).chain([1536, 1537, 3584, 4096, 8999]) {
                let (a, b) = (&values[..len], &values[1..=len]);
                // SAFETY: the instruction set is supported, and both slices have the range.
                let sum = unsafe {
                    let arguments = (Input::new(a.as_ptr(), len), Input::new(b.as_ptr(), len));
                    set.run(Reduce::<dot, f32> { arguments, range: 0..len })
                };
                assert_eq!(sum.to_bits(), reference_dot(a, b).to_bits(), "{set:?}, {len}");
            }
        }
    }
}
