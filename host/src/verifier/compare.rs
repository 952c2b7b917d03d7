//! Compares an array with what was expected, on all cores.

use crate::base::{Dtype, Element, Number, threads};
use std::fmt;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

const DIFFERENCES_KEPT: usize = 8;
const CHUNK: usize = 1 << 16;

/// An element that is not what was expected.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference<T> {
    /// Where it is.
    pub index: usize,
    /// What the CPU works out.
    pub expected: T,
    /// What the result holds.
    pub got: T,
}

/// What [`verify_map`](crate::verify_map) found. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "a wrong result is reported here, not as an error"]
pub struct Differences<T> {
    /// How many elements are wrong.
    pub count: usize,
    /// The first few of them, in order.
    pub first: Vec<Difference<T>>,
    /// How far off the worst of them is, in units in the last place. It is `u64::MAX` where only one
    /// side is NaN, and 0 if none is wrong.
    pub largest_ulps: u64,
}

impl<T> Differences<T> {
    /// Whether every element is right.
    pub fn passed(&self) -> bool {
        self.count == 0
    }
}

impl<T: Element> fmt::Display for Differences<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Difference { index, expected, got }) = self.first.first() else {
            return f.write_str("no element is wrong");
        };
        write!(f, "element {index} is {got:?}, not {expected:?}; {} wrong in all", self.count)?;
        match self.largest_ulps {
            u64::MAX => Ok(()),
            ulps => write!(f, ", by at most {ulps} in the last place"),
        }
    }
}

/// Compares each element of `result` with `expected_at` its index. The bits must be equal, except that
/// any NaN equals any NaN.
pub fn compare<T: Element>(
    result: &[T],
    expected_at: impl Fn(usize) -> T + Sync,
) -> Differences<T> {
    compare_within(0, result, expected_at)
}

/// As [`compare`], where an element may be off by `ulps` units in the last place.
pub(super) fn compare_within<T: Element>(
    ulps: u32,
    result: &[T],
    expected_at: impl Fn(usize) -> T + Sync,
) -> Differences<T> {
    // A count, and not `any`, so that the usual case is a loop with no branch.
    let is_equal = |range: Range<usize>| {
        range.filter(|&index| !result[index].is_same(expected_at(index))).count() == 0
    };
    find_differences(ulps, result, &is_equal, &expected_at)
}

/// Only `is_equal` has to be fast, so this is compiled once for each type, and not for each caller.
fn find_differences<T: Element>(
    ulps: u32,
    result: &[T],
    is_equal: &(dyn Fn(Range<usize>) -> bool + Sync),
    expected_at: &(dyn Fn(usize) -> T + Sync),
) -> Differences<T> {
    let found = Mutex::new(Differences { count: 0, first: Vec::new(), largest_ulps: 0 });
    threads::for_each_chunk(result.len(), CHUNK, &|range| {
        if is_equal(range.clone()) {
            return;
        }
        let (start, mut count, mut first, mut largest) = (range.start, 0, Vec::new(), 0);
        for index in range {
            let (expected, got) = (expected_at(index), result[index]);
            let distance = ulps_between(expected, got);
            if distance > ulps.into() {
                (count, largest) = (count + 1, largest.max(distance));
                first.extend((count <= DIFFERENCES_KEPT).then_some(Difference {
                    index,
                    expected,
                    got,
                }));
            }
        }
        let mut found = threads::lock(&found);
        found.count += count;
        found.largest_ulps = found.largest_ulps.max(largest);
        let place = found.first.partition_point(|earlier: &Difference<T>| earlier.index < start);
        found.first = [&found.first[..place], &first, &found.first[place..]].concat();
        found.first.truncate(DIFFERENCES_KEPT);
    });
    found.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// The steps from one value to the other. -0 and 0 are a step apart, so that no steps means equal bits.
fn ulps_between<T: Element>(x: T, y: T) -> u64 {
    if x.is_nan() || y.is_nan() {
        return if x.is_same(y) { 0 } else { u64::MAX };
    }
    let sign = 1 << (8 * size_of::<T>() - 1);
    let rank = |bits: u64| match T::DTYPE {
        Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => bits,
        float if float.fraction_bits().is_some() && bits >= sign => sign - 1 - (bits - sign),
        _ => bits ^ sign,
    };
    rank(x.bits()).abs_diff(rank(y.bits()))
}
