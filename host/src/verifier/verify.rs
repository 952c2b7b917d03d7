//! Checks the add's result against the reference.

use super::compare::{Difference, compare};
use crate::element::{Element, Number};
use crate::error::{Result, same_length};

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
    Ok(verify_against(sum, |i| (a[i], b[i])))
}

/// As [`verify`], with the inputs of each element given by a function.
pub(crate) fn verify_against<T: Element>(
    sum: &[T],
    inputs: impl Fn(usize) -> (T, T) + Sync,
) -> Verification<T> {
    let found = compare(sum, |i| {
        let (a, b) = inputs(i);
        a.reference_sum(b)
    });
    let with_inputs = |Difference { index, expected, got }| {
        let (a, b) = inputs(index);
        Mismatch { index, a, b, expected, got }
    };
    Verification {
        mismatches: found.count,
        first: found.first.into_iter().map(with_inputs).collect(),
    }
}
