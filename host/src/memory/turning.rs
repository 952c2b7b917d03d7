//! Chooses which way a launch walks its arrays.
//!
//! A launch leaves the end of its walk in the L2 cache. If the next one shares an array with it and
//! walks the other way, it starts on that data. No result depends on the way.

use crate::base::{DevicePointer, Pointer, lock};
use crate::driver::require_same_process;
use crate::launch::Operands;
use std::sync::Mutex;

/// One queue's last large launch, and whether it walked backwards.
#[derive(Default)]
pub struct LastWalk(Mutex<Option<(Operands<DevicePointer>, bool)>>);

impl LastWalk {
    /// Notes a launch, and says whether it should walk backwards.
    #[inline]
    pub fn follow_with(&self, next: Operands<DevicePointer>, l2_bytes: usize) -> bool {
        // Arrays that fit the cache are found there from either end.
        if next.bytes() <= l2_bytes / 4 || require_same_process().is_err() {
            return false;
        }
        let mut walk = lock(&self.0);
        let is_backwards = walk.is_some_and(|(last, was)| !was && share_an_array(&last, &next));
        *walk = Some((next, is_backwards));
        is_backwards
    }
}

/// Views that are a few elements apart count as one array.
fn share_an_array(last: &Operands<DevicePointer>, next: &Operands<DevicePointer>) -> bool {
    fn ends(work: &Operands<DevicePointer>) -> impl Iterator<Item = usize> {
        work.arrays().map(|(start, bytes)| start.address() + bytes)
    }
    ends(last).any(|old| ends(next).any(|new| old.abs_diff(new) < next.bytes() / 16))
}
