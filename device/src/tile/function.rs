//! What the attributes make of a function.

use super::operand::{Items, Operand, Rows, Sink};
use crate::declaration::EntryName;
use crate::element::Scalar;

/// What is computed for each element. `T` is the function's type parameter, or `()`.
///
/// # Safety
/// The PTX has the entries of this name that the attribute makes, or none of them.
pub unsafe trait PerElement<T = ()>: 'static {
    /// With no `kernel`.
    const NAME: EntryName;
    /// See [`Declaration::TYPES`](crate::Declaration::TYPES).
    const TYPES: &'static [&'static str];
    /// The names of the parameters that are arrays or ranges.
    const ARRAYS: &'static [&'static str];

    /// A tuple of what is passed for the parameters.
    type Arguments: Operand;
    /// A tuple of the arrays for its results.
    type Returned: Sink;
}

/// A function whose value is a tuple of all that it writes: first in place, and then as results.
///
/// # Safety
/// As for [`PerElement`].
#[cfg_attr(
    not(target_os = "cuda"),
    diagnostic::on_unimplemented(message = "`{Self}` is not a function with `#[transform]`")
)]
pub unsafe trait Transform<T = ()>: PerElement<T> {
    /// A tuple of all the arrays that it writes.
    type Outputs: Sink;

    /// Whether all its arrays hold `f16`, and it computes in `f32`. The CPU then converts many at once.
    #[doc(hidden)]
    const IS_F16_IN_F32: bool = false;

    #[doc(hidden)]
    fn value(items: Items<Self::Arguments>, index: usize) -> Items<Self::Outputs>;

    #[doc(hidden)]
    fn outputs(arguments: Self::Arguments, returned: Self::Returned) -> Self::Outputs;

    /// Its value for each lane of these rows, if it has a shorter way than one lane at a time.
    #[doc(hidden)]
    #[inline(always)]
    fn packed(_rows: &Rows<Self::Arguments>) -> Option<Rows<Self::Outputs>> {
        None
    }

    /// With `IS_F16_IN_F32`, takes an element of each array from `next`, and gives one of each output to `put`.
    #[doc(hidden)]
    fn of_floats(
        _: Self::Arguments,
        _index: usize,
        _next: impl FnMut() -> f32,
        _put: impl FnMut(f32),
    ) {
    }
}

/// All that a transform reads and writes.
pub type Operands<F, T> = (<F as PerElement<T>>::Arguments, <F as Transform<T>>::Outputs);

/// A function whose values are combined into one.
///
/// # Safety
/// As for [`PerElement`].
#[cfg_attr(
    not(target_os = "cuda"),
    diagnostic::on_unimplemented(message = "`{Self}` is not a function with `#[reduce]`")
)]
pub unsafe trait Reduction<T = ()>: PerElement<T> {
    /// A tuple of the arrays that it changes in place.
    type Changed: Sink;

    #[doc(hidden)]
    fn value(items: Items<Self::Arguments>, place: Place)
        -> (Items<Self::Changed>, Value<Self, T>);

    #[doc(hidden)]
    fn changed(arguments: Self::Arguments) -> Self::Changed;

    /// `left` stands for the earlier elements.
    #[doc(hidden)]
    fn combine(left: Value<Self, T>, right: Value<Self, T>) -> Value<Self, T>;
}

/// What a reduction combines, always as a tuple.
pub type Value<F, T> = Items<<F as PerElement<T>>::Returned>;

/// Where an element is. A reduction of all elements has one row.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Place {
    pub index: usize,
    pub row: usize,
    pub column: usize,
}

impl Place {
    /// The place this many columns on.
    #[inline(always)]
    pub fn after(self, columns: usize) -> Self {
        // No sum wraps, but a check for that would keep the CPU's loop from being vectorised.
        Self {
            index: self.index.wrapping_add(columns),
            column: self.column.wrapping_add(columns),
            ..self
        }
    }
}

/// Calls a reduction's function on element `i` of its arrays, and stores what that changes.
///
/// # Safety
/// The arrays have that element, and no other thread uses it.
#[inline(always)]
pub unsafe fn value_at<F: Reduction<T>, T>(
    arguments: F::Arguments,
    i: usize,
    place: Place,
) -> Value<F, T> {
    // SAFETY: the caller guarantees the element.
    unsafe {
        let (changed, value) = F::value(arguments.at(i), place);
        F::changed(arguments).write(i, changed);
        value
    }
}

/// Gives a closure in the attribute the types of its parameters.
#[inline(always)]
pub fn combined<V>(left: V, right: V, combine: impl FnOnce(V, V) -> V) -> V {
    combine(left, right)
}

/// From a type to itself, where the two are known to be `f32` only once the function's type is.
#[inline(always)]
pub fn as_float<V: Scalar, W: Scalar>(value: V) -> W {
    W::from_word(value.to_word())
}
