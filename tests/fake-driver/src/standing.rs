//! Launches, and which of them would only write again what is already there.
//!
//! A measurement repeats the same few launches thousands of times. Each is run once, and then again only
//! after something else has written to one of its arrays.

use std::ops::Range;
use vecadd_device::cpu::Entry;
use vecadd_device::{Extent, Geometry};

/// A shorter launch is quicker to run than to look for.
const SHORTEST_REMEMBERED: usize = 1 << 14;

#[derive(Clone)]
pub struct Launch {
    pub module: usize,
    pub entry: Entry,
    /// How many launches of its kernel there had been, with this one.
    pub number: usize,
    pub geometry: Geometry,
    pub arguments: Vec<Vec<u8>>,
    pub extents: Vec<Extent>,
}

impl Launch {
    fn places(&self) -> impl Iterator<Item = Range<usize>> {
        self.extents.iter().map(place)
    }

    fn touches(&self, bytes: &Range<usize>) -> bool {
        self.places().any(|array| overlap(&array, bytes))
    }

    fn is_sum(&self) -> bool {
        self.entry.name.function == "add" || self.entry.name.kernel == "simple"
    }

    /// Whether its output depends on its inputs alone.
    fn is_repeatable(&self) -> bool {
        let is_pure =
            self.is_sum() || matches!(self.entry.name.function, "copy" | "scale" | "triad");
        let is_apart = |(out, inputs): (&Extent, &[Extent])| {
            !inputs.iter().any(|input| overlap(&place(input), &place(out)))
        };
        is_pure
            && self.extents[0].len >= SHORTEST_REMEMBERED
            && self.extents.split_last().is_some_and(is_apart)
    }
}

fn place(array: &Extent) -> Range<usize> {
    array.start..array.start + array.len * array.element_size
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// The launches whose results are still in memory.
#[derive(Default)]
pub struct Standing(Vec<Launch>);

impl Standing {
    pub fn forget_over(&mut self, written: Range<usize>) {
        self.0.retain(|launch| !launch.touches(&written));
    }

    /// Says whether this launch's result already stands. If not, the caller runs it.
    pub fn note(&mut self, launch: &Launch, is_out_of_hosts_reach: bool) -> bool {
        let is_same = |other: &Launch| {
            other.extents[0].start == launch.extents[0].start
                && (other.entry.key, other.geometry, &other.arguments)
                    == (launch.entry.key, launch.geometry, &launch.arguments)
        };
        if self.0.iter().any(is_same) {
            return true;
        }
        // The add's kernels take turns on the same arrays, and write the same sums.
        let agrees = |other: &Launch| {
            launch.is_sum()
                && other.is_sum()
                && other.entry.name.element == launch.entry.name.element
                && other.places().eq(launch.places())
        };
        for out in launch.extents.iter().filter(|array| array.is_output) {
            self.0.retain(|other| !other.touches(&place(out)) || agrees(other));
        }
        if is_out_of_hosts_reach && launch.is_repeatable() {
            self.0.push(launch.clone());
        }
        false
    }
}
