//! A reduction on one thread, in the pairwise order.

use super::dispatch::Set;
use super::instructions::{Instructions, LINE, Loop};
use vecadd_device::tile::{Area, Operand, Reduction, Sink, Value, value_at};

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

/// Gives `deliver` the number and the value of each row.
///
/// # Safety
/// The arrays are in host memory, and have the elements of these indices, which no other thread uses. A row is not empty.
pub unsafe fn reduce_rows<F: Reduction<T>, T>(
    arguments: F::Arguments,
    area: Area,
    deliver: &mut dyn FnMut(usize, Value<F, T>),
) {
    // SAFETY: the processor has the set that `widest` returns, and the caller guarantees the memory.
    unsafe { Set::widest().run(Reduce::<F, T> { arguments, area, deliver }) }
}

struct Reduce<'a, F: Reduction<T>, T> {
    arguments: F::Arguments,
    area: Area,
    deliver: &'a mut dyn FnMut(usize, Value<F, T>),
}

impl<F: Reduction<T>, T> Loop for Reduce<'_, F, T> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<I: Instructions>(self) {
        let Self { arguments, area, deliver } = self;
        // `pending[n]` is the value of 2^n blocks that waits for its right-hand neighbour.
        let mut pending = [F::Returned::zeros(); usize::BITS as usize];
        let mut values = [F::Returned::zeros(); BLOCK];
        for row in 0..area.rows {
            let blocks = area.columns.div_ceil(BLOCK);
            for block in 0..blocks {
                let (first, count) =
                    (area.place(row, block * BLOCK), BLOCK.min(area.columns - block * BLOCK));
                arguments.each_array(first.index, &mut |at, size| {
                    (0..count * size).step_by(LINE).for_each(|offset| {
                        I::prefetch(at.wrapping_add(PREFETCH_DISTANCE + offset))
                    });
                });
                for (n, value) in values[..count].iter_mut().enumerate() {
                    let place = first.after(n);
                    // SAFETY: the element is in the area.
                    *value = unsafe { value_at::<F, T>(arguments, place.index, place) };
                }
                // For a large value, its arrays could fill a thread's stack. Unoptimised, they take that
                // room even if they are never used, unless the condition is a constant.
                let of_block = if const { F::Returned::BYTES <= LINE } && count == BLOCK {
                    of_whole_block(&values, F::combine)
                } else {
                    pairwise(&mut values[..count], F::combine)
                };
                let level = block.trailing_ones() as usize;
                pending[level] =
                    pending[..level].iter().fold(of_block, |right, &left| F::combine(left, right));
            }
            let last = blocks.trailing_zeros();
            let earlier = (last + 1..=blocks.ilog2()).filter(|level| blocks >> level & 1 == 1);
            let value = earlier.fold(pending[last as usize], |right, level| {
                F::combine(pending[level as usize], right)
            });
            deliver(area.first.row + row, value);
        }
    }
}

/// Each step has its own array of a fixed length, which lets the compiler vectorise it.
#[inline(always)]
fn of_whole_block<V: Copy>(values: &[V; BLOCK], combine: impl Fn(V, V) -> V + Copy) -> V {
    #[inline(always)]
    fn halve<V: Copy, const HALF: usize>(values: &[V], combine: impl Fn(V, V) -> V) -> [V; HALF] {
        let mut halved = [values[0]; HALF];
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
                let (area, mut sum) = (Area { rows: 1, columns: len, ..Area::default() }, f32::NAN);
                // SAFETY: the instruction set is supported, and both slices have the range.
                unsafe {
                    let arguments = (Input::new(a.as_ptr(), len), Input::new(b.as_ptr(), len));
                    set.run(Reduce::<dot, f32> {
                        arguments,
                        area,
                        deliver: &mut |_, (value,)| sum = value,
                    })
                };
                assert_eq!(sum.to_bits(), reference_dot(a, b).to_bits(), "{set:?}, {len}");
            }
        }
    }
}
