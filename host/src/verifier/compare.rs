//! Compares an array with what was expected, on all cores.

use crate::base::threads;
use crate::element::{Element, Number};
use std::fmt;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use vecadd_device::plain::{Kind, Numbers};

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

/// What [`verify_transform`](crate::verify_transform) found. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "a wrong result is reported here, not as an error"]
pub struct Differences<T> {
    /// How many elements are wrong.
    pub count: usize,
    /// The first few of them, in order.
    pub first: Vec<Difference<T>>,
    /// How far off the worst of them is, in units in the last place. It is `u64::MAX` where only one
    /// side is NaN or a transform's integer is wrong, and 0 if none is wrong.
    pub largest_ulps: u64,
}

impl<T> Differences<T> {
    /// Whether every element is right.
    pub fn passed(&self) -> bool {
        self.count == 0
    }
}

impl<T: fmt::Debug> fmt::Display for Differences<T> {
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
    // A count, and not `any`, so that the usual case is a loop with no branch.
    let is_equal = |range: Range<usize>| {
        range.filter(|&index| !result[index].is_same(expected_at(index))).count() == 0
    };
    find_differences(
        0,
        result.len(),
        &is_equal,
        &|index| [expected_at(index), result[index]],
        ulps_between::<T, true>,
    )
}

/// Only `is_equal` has to be fast, so this is compiled once for each type, and not for each caller.
pub(crate) fn find_differences<T: Numbers + Send>(
    ulps: u32,
    len: usize,
    is_equal: &(dyn Fn(Range<usize>) -> bool + Sync),
    expected_and_got: &(dyn Fn(usize) -> [T; 2] + Sync),
    ulps_between: fn(T, T) -> u64,
) -> Differences<T> {
    let found = Mutex::new(Differences { count: 0, first: Vec::new(), largest_ulps: 0 });
    threads::for_each_chunk(len, CHUNK, &|range| {
        if is_equal(range.clone()) {
            return;
        }
        let (start, mut count, mut first, mut largest) = (range.start, 0, Vec::new(), 0);
        for index in range {
            let [expected, got] = expected_and_got(index);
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

/// The most steps from a number in one value to that in the other. -0 and 0 are a step apart, so that no steps means
/// equal bits. Without `INTEGERS_TOO`, unequal integers and `bool`s are as far apart as can be.
#[inline]
pub(crate) fn ulps_between<T: Numbers, const INTEGERS_TOO: bool>(mut x: T, y: T) -> u64 {
    let mut most = 0;
    x.vecadd_zip(&y, &mut |number, x, y| {
        let sign = 1 << (8 * number.size - 1);
        let rank = |bits: u64| match number.kind {
            Kind::Bool | Kind::Unsigned => Some(bits),
            Kind::Signed => Some(bits ^ sign),
            Kind::Float { fraction_bits } => {
                let (size, infinity) = (bits & !sign, sign - (1 << fraction_bits));
                (size <= infinity).then(|| if bits >= sign { sign - 1 - size } else { sign + size })
            }
        };
        most = most.max(match (rank(x), rank(y)) {
            (Some(x), Some(y))
                if x == y || INTEGERS_TOO || matches!(number.kind, Kind::Float { .. }) =>
            {
                x.abs_diff(y)
            }
            (None, None) => 0,
            _ => u64::MAX,
        });
        x
    });
    most
}
