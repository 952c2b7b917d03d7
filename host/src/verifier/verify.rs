//! Checks the add's result against the reference.

use super::compare::{Wrong, find_wrong};
use crate::element::{Dtype, Element, Number};
use crate::error::{Result, same_length};
use crate::with_dtype;
use bytemuck::cast_slice;
use std::ops::Range;

/// An element that is not the sum of its inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch<T> {
    /// Where it is.
    pub index: usize,
    /// The first input.
    pub a: T,
    /// The second input.
    pub b: T,
    /// The reference's sum.
    pub expected: T,
    /// What the result holds.
    pub got: T,
}

/// What [`verify`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "a wrong result is reported here, not as an error"]
pub struct Verification<T> {
    /// How many elements are wrong.
    pub mismatches: usize,
    /// The first few of them, in order.
    pub first: Vec<Mismatch<T>>,
}

impl<T> Verification<T> {
    /// Whether every element is right.
    pub fn passed(&self) -> bool {
        self.mismatches == 0
    }
}

/// Checks that `sum` is `a + b`, against a plain CPU add that shares no code with the kernels.
///
/// There is no tolerance: the bits must be equal, except that any NaN equals any NaN. It fails
/// only if the lengths differ.
///
/// ```
/// let found = vecadd::verify(&[1.0, 2.0], &[10.0, 20.0], &[11.0, f32::NAN])?;
/// assert!(!found.passed());
/// assert_eq!((found.first[0].index, found.first[0].expected), (1, 22.0));
/// # Ok::<(), vecadd::Error>(())
/// ```
pub fn verify<T: Element>(a: &[T], b: &[T], sum: &[T]) -> Result<Verification<T>> {
    same_length([("a", a.len()), ("b", b.len()), ("the sum", sum.len())])?;
    Ok(verify_same_lengths(a, b, sum))
}

pub(crate) fn verify_same_lengths<T: Element>(a: &[T], b: &[T], sum: &[T]) -> Verification<T> {
    let found = wrong_sums(T::DTYPE, [a, b, sum].map(cast_slice));
    let with_values = |&index: &usize| {
        let (a, b) = (a[index], b[index]);
        Mismatch { index, a, b, expected: a.reference_sum(b), got: sum[index] }
    };
    Verification { mismatches: found.count, first: found.first.iter().map(with_values).collect() }
}

/// [`verify`] on the bytes of `a`, `b` and their sum. Its loops are compiled here, and not again by each caller.
pub fn wrong_sums(dtype: Dtype, arrays: [&[u8]; 3]) -> Wrong {
    fn count<T: Element>(arrays: [&[u8]; 3], range: Range<usize>) -> usize {
        let [a, b, sum] = arrays.map(|bytes| &cast_slice::<u8, T>(bytes)[range.clone()]);
        // A count, and not `any`, so that the loop has no branch.
        a.iter().zip(b).zip(sum).filter(|((a, b), sum)| !sum.is_same(a.reference_sum(**b))).count()
    }
    let count = with_dtype!(dtype, T => count::<T> as fn(_, _) -> usize);
    let len = arrays[2].len() / dtype.size();
    find_wrong(0, len, &|range| count(arrays, range) == 0, &|i| count(arrays, i..i + 1) as u64)
}
