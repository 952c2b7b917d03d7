//! Checks a result: the add's against the reference, and a user's against its function on the CPU.

use super::compare::{Difference, Differences, compare, compare_within};
use crate::base::{Element, Number, Result, Wide, catch_panic, same_length, same_length_as_output};
use vecadd_device::Scalar;
use vecadd_device::elementwise::Function;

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

/// Checks `result` against an element-wise function of the inputs, worked out one element at a time
/// on the CPU.
///
/// The bits must be equal, except that any NaN equals any NaN. That holds for arithmetic, `sqrt` and
/// rounding. For `sin` and the like, use [`verify_map_within`]. It fails if the lengths differ, or if
/// the function panics.
pub fn verify_map<F: Function<Wide<T>, N>, T: Element, const N: usize>(
    function: F,
    inputs: [&[T]; N],
    scalars: F::Scalars,
    result: &[T],
) -> Result<Differences<T>> {
    verify_map_within(0, function, inputs, scalars, result)
}

/// As [`verify_map`], where an element may be off by `ulps` units in the last place. One unit is the
/// step from a value of `T` to the next, and so 1 for an integer.
///
/// ```
/// vecadd_device::elementwise! {
///     fn sine(x: f32) -> f32 {
///         x.sin()
///     }
/// }
///
/// let result = [1f32.sin().next_up()];
/// assert_eq!(vecadd::verify_map(sine, [&[1.0]], (), &result)?.largest_ulps, 1);
/// assert!(vecadd::verify_map_within(2, sine, [&[1.0]], (), &result)?.passed());
/// # Ok::<(), vecadd::Error>(())
/// ```
pub fn verify_map_within<F: Function<Wide<T>, N>, T: Element, const N: usize>(
    ulps: u32,
    _function: F,
    inputs: [&[T]; N],
    scalars: F::Scalars,
    result: &[T],
) -> Result<Differences<T>> {
    same_length_as_output(inputs.map(|input| Some(input.len())), result.len())?;
    catch_panic(|| {
        compare_within(ulps, result, |i| {
            let wide = inputs.map(|input| T::VecaddInKernel::from_word(input[i].bits()).widen());
            T::from_low_bits(T::VecaddInKernel::narrow(F::apply(wide, scalars)).to_word())
        })
    })
}
