//! The arithmetic of an element-wise kernel, apart from how its data moves.

use crate::arguments::Arguments;
use crate::declaration::EntryName;
use crate::scalar::{map_lanes, Scalar};

/// A function of `N` numbers of type `T`, and of some scalars that are the same for all elements.
///
/// # Safety
/// The PTX has the entries of this [`NAME`](Self::NAME) that
/// [`elementwise!`](crate::elementwise!) makes, or none of them.
#[cfg_attr(
    not(target_os = "cuda"),
    diagnostic::on_unimplemented(
        message = "`{Self}` is not an element-wise function of {N} arrays that are computed in `{T}`"
    )
)]
pub unsafe trait Function<T, const N: usize>: 'static {
    /// With no `kernel` and no `element`.
    const NAME: EntryName;

    /// The element types that have entries.
    const TYPES: &'static [&'static str];

    /// A tuple of its scalars.
    type Scalars: Arguments + Sync;

    /// The result for one element.
    fn apply(inputs: [T; N], scalars: Self::Scalars) -> T;

    /// The results for all the elements in a word. A function that has a shorter way overrides it.
    #[inline(always)]
    fn apply_to_lanes<S: Scalar<Wide = T>>(words: [u64; N], scalars: Self::Scalars) -> u64 {
        map_lanes::<S, N>(words, |inputs| Self::apply(inputs, scalars))
    }
}
