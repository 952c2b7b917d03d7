//! The shape of a launch.

/// A size or a position in three dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

impl From<[u32; 3]> for Dim3 {
    #[inline(always)]
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}

/// The shape of one launch: a grid of blocks, each of the same number of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Geometry {
    /// Blocks in the grid, along x, y and z.
    pub grid: [u32; 3],
    /// Threads in a block, along x, y and z.
    pub block: [u32; 3],
    /// Bytes of [dynamic shared memory](crate::Thread::dynamic_shared) for each block.
    pub shared_bytes: usize,
}

impl Geometry {
    /// A launch in up to three dimensions.
    #[inline]
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared_bytes: 0 }
    }

    /// A launch in one dimension.
    #[inline]
    pub fn line(blocks: u32, threads: u32) -> Self {
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }

    /// The fewest blocks of `threads` that give each of `len` elements a thread, in one dimension.
    /// The last block may have threads to spare.
    pub fn covering(len: usize, threads: u32) -> Self {
        // A launch refuses both a block of 0 and the largest grid.
        let each = threads.max(1) as usize;
        let blocks = len / each + usize::from(len % each != 0);
        Self::line(blocks.try_into().unwrap_or(u32::MAX), threads)
    }

    /// Gives each block this much [dynamic shared memory](crate::Thread::dynamic_shared).
    ///
    /// With the kernel's `shared!` arrays, it may come to 48 KiB on any card, and to 227 KiB on an H100. A launch past
    /// its card's limit fails, and says what that is. The CPU allows 227 KiB.
    #[must_use]
    pub fn with_shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    /// Threads in the launch.
    #[cfg(not(target_os = "cuda"))]
    pub fn threads(&self) -> u128 {
        self.grid.iter().chain(&self.block).fold(1, |all, &size| all.saturating_mul(size.into()))
    }
}
