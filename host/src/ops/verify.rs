//! Verifies what a function with `#[transform]` has written.

use super::operands::length_of;
use super::results::Results;
use crate::base::catch_panic;
use crate::cpu::Synced;
use crate::error::Result;
use crate::memory::{InSlices, IntoArguments};
use crate::verifier::{Differences, find_wrong, ulps_between};
use std::ops::Range;
use vecadd_device::tile::{Operand, Transform};

/// Checks what a function with `#[transform]` has written, against that function on the CPU, one element at a time.
///
/// `arguments` are those of the call, with each array as it was before. `written` has the arrays that were changed in
/// place, and then the results. All are shared borrows. Each number must have the same bits, except that any NaN
/// equals any NaN. That holds for arithmetic, `sqrt` and rounding, but not for `sin` and the like. With several arrays, a [`Difference`](crate::Difference) has a tuple.
///
/// ```
/// #[vecadd_device::transform]
/// fn split(x: u32) -> (u16, bool) {
///     (x as u16, x > 0xffff)
/// }
///
/// let found = vecadd::verify_transform(split, &[7, 1 << 16], (&[7u16, 0], &[false, false]))?;
/// assert_eq!(found.to_string(), "element 1 is (0, false), not (0, true); 1 wrong in all");
/// # Ok::<(), vecadd::Error>(())
/// ```
pub fn verify_transform<F: Transform<T, Outputs: Results>, T>(
    function: F,
    arguments: impl IntoArguments<<F::Arguments as Operand>::ReadOnly, InSlices>,
    written: impl IntoArguments<<F::Outputs as Operand>::ReadOnly, InSlices>,
) -> Result<Differences<<F::Outputs as Results>::Values>> {
    verify_transform_within(0, function, arguments, written)
}

/// As [`verify_transform`], where each float may be off by `ulps` units in the last place. One unit is the step from a float
/// to the next. Integers and `bool`s must still be equal.
pub fn verify_transform_within<F: Transform<T, Outputs: Results>, T>(
    ulps: u32,
    _function: F,
    arguments: impl IntoArguments<<F::Arguments as Operand>::ReadOnly, InSlices>,
    written: impl IntoArguments<<F::Outputs as Operand>::ReadOnly, InSlices>,
) -> Result<Differences<<F::Outputs as Results>::Values>> {
    let (arguments, written) =
        (arguments.into_arguments(&mut InSlices), written.into_arguments(&mut InSlices));
    let (len, both) = (length_of::<F, T>(arguments, written)?, Synced::new((arguments, written)));
    let expected_and_got = |i| {
        // SAFETY: the slices are borrowed for this call, and have this element.
        let (items, got) = unsafe { both.get().at(i) };
        [F::value(items, i), got].map(F::Outputs::values)
    };
    let distance = |i| {
        let [expected, got] = expected_and_got(i);
        ulps_between(expected, got)
    };
    let is_equal = |mut range: Range<usize>| range.all(|i| distance(i) == 0);
    catch_panic(|| find_wrong(ulps, len, &is_equal, &distance).with_values(expected_and_got))
}
