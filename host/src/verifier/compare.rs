//! Finds the elements that are not what was expected, on all cores.

use crate::base::threads;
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
    /// side is NaN or an integer is wrong, and 0 if none is wrong.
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

/// [`Differences`] without the values.
#[derive(Default)]
pub struct Wrong {
    /// How many elements are wrong.
    pub count: usize,
    /// The indices of the first few.
    pub first: Vec<usize>,
    largest_ulps: u64,
}

impl Wrong {
    pub(crate) fn with_values<T>(
        self,
        expected_and_got: impl Fn(usize) -> [T; 2],
    ) -> Differences<T> {
        let difference = |&index: &usize| {
            let [expected, got] = expected_and_got(index);
            Difference { index, expected, got }
        };
        let first = self.first.iter().map(difference).collect();
        Differences { count: self.count, first, largest_ulps: self.largest_ulps }
    }
}

/// Finds the elements whose `distance` is over `ulps`. Only `is_equal` has to be fast.
pub(crate) fn find_wrong(
    ulps: u32,
    len: usize,
    is_equal: &(dyn Fn(Range<usize>) -> bool + Sync),
    distance: &(dyn Fn(usize) -> u64 + Sync),
) -> Wrong {
    let found = Mutex::new(Wrong::default());
    threads::for_each_chunk(len, CHUNK, &|range| {
        if is_equal(range.clone()) {
            return;
        }
        let (start, mut own) = (range.start, Wrong::default());
        for (index, distance) in range.map(|index| (index, distance(index))) {
            if distance > ulps.into() {
                (own.count, own.largest_ulps) = (own.count + 1, own.largest_ulps.max(distance));
                own.first.extend((own.count <= DIFFERENCES_KEPT).then_some(index));
            }
        }
        let mut found = threads::lock(&found);
        found.count += own.count;
        found.largest_ulps = found.largest_ulps.max(own.largest_ulps);
        let place = found.first.partition_point(|&earlier| earlier < start);
        found.first = [&found.first[..place], &own.first, &found.first[place..]].concat();
        found.first.truncate(DIFFERENCES_KEPT);
    });
    found.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// The most steps from a number in one value to that in the other. -0 and 0 are a step apart, so that no steps means
/// equal bits. Unequal integers and `bool`s are as far apart as can be.
#[inline]
pub(crate) fn ulps_between<T: Numbers>(mut x: T, y: T) -> u64 {
    let mut most = 0;
    x.vecadd_zip(&y, &mut |number, x, y| {
        let steps = match number.kind {
            Kind::Float { fraction_bits } => {
                let sign = 1 << (8 * number.size - 1);
                let rank = |bits: u64| {
                    let (size, infinity) = (bits & !sign, sign - (1 << fraction_bits));
                    (size <= infinity)
                        .then(|| if bits >= sign { sign - 1 - size } else { sign + size })
                };
                match (rank(x), rank(y)) {
                    (Some(x), Some(y)) => x.abs_diff(y),
                    (None, None) => 0,
                    _ => u64::MAX,
                }
            }
            _ if x == y => 0,
            _ => u64::MAX,
        };
        most = most.max(steps);
        x
    });
    most
}
