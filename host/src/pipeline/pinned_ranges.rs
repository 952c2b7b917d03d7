//! Knows which host memory is pinned, so that it is not staged.

use crate::base::{HostPointer, Pointer, lock};
use std::collections::BTreeMap;
use std::sync::Mutex;

/// The start and size of each live pinned buffer of one GPU.
#[derive(Debug, Default)]
pub struct PinnedRanges(Mutex<BTreeMap<usize, usize>>);

impl PinnedRanges {
    pub fn insert(&self, start: HostPointer, bytes: usize) {
        lock(&self.0).insert(start.address(), bytes);
    }

    pub fn remove(&self, start: HostPointer) {
        lock(&self.0).remove(&start.address());
    }

    pub fn contains(&self, first: HostPointer, bytes: usize) -> bool {
        let ranges = lock(&self.0);
        let nearest = ranges.range(..=first.address()).next_back();
        nearest.is_some_and(|(start, size)| first.address() + bytes <= start + size)
    }
}
