//! Gives each add inputs that the caches have forgotten.

use std::ops::Range;
use vecadd_platform::processor::largest_cache;

/// Windows start at multiples of this many elements, so are aligned as an allocation is.
const ALIGNMENT: usize = 256;
/// Where the system does not say.
const ASSUMED_CPU_CACHE: usize = 32 << 20;

/// The bytes that three arrays must span together for a pass over them to empty the caches: the
/// GPU's L2 if there is one, and the CPU's if it competes.
pub fn footprint(gpu_l2: usize, with_cpu: bool) -> usize {
    (16 * gpu_l2).max(if with_cpu { 4 * largest_cache().unwrap_or(ASSUMED_CPU_CACHE) } else { 0 })
}

/// Walks through a long array, one window after another.
pub struct Rotation {
    arena: usize,
    next: usize,
}

impl Rotation {
    pub fn new(arena: usize) -> Self {
        Self { arena, next: 0 }
    }

    pub fn window(&mut self, len: usize) -> Range<usize> {
        let start = if self.next + len <= self.arena { self.next } else { 0 };
        self.next = (start + len).next_multiple_of(ALIGNMENT);
        start..start + len
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_are_aligned_and_the_arena_is_used_up_before_one_comes_again() {
        let mut rotation = Rotation::new(1400);
        assert_eq!(
            [300; 4].map(|len| rotation.window(len)),
            [0..300, 512..812, 1024..1324, 0..300]
        );
        assert_eq!([1400; 2].map(|len| rotation.window(len)), [0..1400, 0..1400]);
    }
}
