//! Pairwise sums on one thread.

use super::dispatch::Set;
use super::instructions::{Instructions, LINE, Loop};
use vecadd_device::Real;

/// Products that are summed at a time, in the first-level cache.
const BLOCK: usize = 512;
const PREFETCH_DISTANCE: usize = 4096;

/// Adds neighbours in pairs until one value is left. It overwrites `values`, which is not empty.
pub fn pairwise_sum<T: Real>(values: &mut [T]) -> T {
    let mut count = values.len();
    while count > 1 {
        for i in (0..count).step_by(2) {
            values[i / 2] = if i + 1 < count { values[i] + values[i + 1] } else { values[i] };
        }
        count = count.div_ceil(2);
    }
    values[0]
}

/// The pairwise sum of the products of two slices of one length, which is not 0.
pub fn sum_of_products<T: Real>(a: &[T], b: &[T]) -> T {
    // SAFETY: the processor has the set that `widest` returns, and the loop borrows its memory.
    unsafe { Set::widest().run(SumOfProducts { a, b }) }
}

struct SumOfProducts<'a, T> {
    a: &'a [T],
    b: &'a [T],
}

impl<T: Real> Loop for SumOfProducts<'_, T> {
    type Output = T;

    #[inline(always)]
    unsafe fn run<I: Instructions>(self) -> T {
        // `pending[n]` is a sum of 2^n blocks that waits for its right-hand neighbour.
        let (mut pending, mut blocks) = ([T::NOTHING; usize::BITS as usize], 0usize);
        for (a, b) in self.a.chunks(BLOCK).zip(self.b.chunks(BLOCK)) {
            for offset in (0..BLOCK * size_of::<T>()).step_by(LINE) {
                I::prefetch(a.as_ptr().cast::<u8>().wrapping_add(offset + PREFETCH_DISTANCE));
                I::prefetch(b.as_ptr().cast::<u8>().wrapping_add(offset + PREFETCH_DISTANCE));
            }
            let mut products = [T::NOTHING; BLOCK];
            for (product, (&x, &y)) in products.iter_mut().zip(a.iter().zip(b)) {
                *product = x * y;
            }
            let level = blocks.trailing_ones() as usize;
            pending[level] =
                pending[..level].iter().fold(sum_of_block(&products), |right, &left| left + right);
            blocks += 1;
        }
        let waiting = (0..pending.len()).filter(|level| blocks >> level & 1 == 1);
        waiting.fold(T::NOTHING, |right, level| pending[level] + right)
    }
}

/// Each step has its own array of a fixed length, which lets the compiler vectorise it.
#[inline(always)]
fn sum_of_block<T: Real>(values: &[T; BLOCK]) -> T {
    #[inline(always)]
    fn halve<T: Real, const HALF: usize>(values: &[T]) -> [T; HALF] {
        let mut sums = [T::NOTHING; HALF];
        for (sum, &[left, right]) in sums.iter_mut().zip(values.as_chunks().0) {
            *sum = left + right;
        }
        sums
    }
    let eighths = halve::<T, 64>(&halve::<T, 128>(&halve::<T, 256>(values)));
    vecadd_device::reduction::pairwise(halve::<T, 16>(&halve::<T, 32>(&eighths)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verifier::reference_dot;

    #[test]
    fn every_instruction_set_sums_in_the_stated_order() {
        let values: Vec<f32> = (0..9000).map(|i| ((i * i) as f32).sin()).collect();
        for set in Set::supported() {
            for len in (1..1100).chain([1536, 1537, 3584, 4096, 8999]) {
                let (a, b) = (&values[..len], &values[1..=len]);
                // SAFETY: the instruction set is supported.
                let sum = unsafe { set.run(SumOfProducts { a, b }) };
                assert_eq!(sum.to_bits(), reference_dot(a, b).to_bits(), "{set:?}, {len}");
            }
        }
    }
}
