//! The shape of a launch, and where a thread stands in it.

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

/// CUDA C++'s `threadIdx`, `blockIdx`, `blockDim` and `gridDim`, as a value that a CPU can have.
///
/// Indices are widened before they are multiplied: cuda_std's own `index_1d` wraps at 2^32.
#[derive(Clone, Copy, Debug)]
pub struct Thread {
    /// The thread's place in its block.
    pub thread_idx: Dim3,
    /// The block's place in the grid.
    pub block_idx: Dim3,
    /// Threads in a block.
    pub block_dim: Dim3,
    /// Blocks in the grid.
    pub grid_dim: Dim3,
}

impl Thread {
    /// The GPU thread that calls this.
    #[cfg(feature = "cuda_std")]
    #[inline(always)]
    pub fn current() -> Self {
        use cuda_std::thread::*;
        Self {
            thread_idx: [thread_idx_x(), thread_idx_y(), thread_idx_z()].into(),
            block_idx: [block_idx_x(), block_idx_y(), block_idx_z()].into(),
            block_dim: [block_dim_x(), block_dim_y(), block_dim_z()].into(),
            grid_dim: [grid_dim_x(), grid_dim_y(), grid_dim_z()].into(),
        }
    }

    /// The thread's number among all of the launch: x runs fastest, then y, then z, and threads
    /// before blocks. In one dimension it is `blockIdx.x * blockDim.x + threadIdx.x`.
    #[inline(always)]
    pub fn index(&self) -> usize {
        let (thread, size) = (self.thread_idx, self.block_dim);
        let in_block = (thread.z * size.y + thread.y) * size.x + thread.x;
        let (block, grid) = (self.block_idx, self.grid_dim);
        // A grid's y and z are below 2^16, so this product fits 32 bits.
        let block = (block.z * grid.y + block.y) as usize * grid.x as usize + block.x as usize;
        block * self.threads_in_block() + in_block as usize
    }

    /// Threads in the launch.
    #[inline(always)]
    pub fn count(&self) -> usize {
        let grid = self.grid_dim;
        (grid.z * grid.y) as usize * grid.x as usize * self.threads_in_block()
    }

    /// The thread's place across the launch, along x.
    #[inline(always)]
    pub fn column(&self) -> usize {
        self.block_idx.x as usize * self.block_dim.x as usize + self.thread_idx.x as usize
    }

    /// Threads across the launch.
    #[inline(always)]
    pub fn column_count(&self) -> usize {
        self.grid_dim.x as usize * self.block_dim.x as usize
    }

    /// The thread's place down the launch, along y. Each layer in z lies below the last.
    #[inline(always)]
    pub fn row(&self) -> usize {
        let y = self.block_idx.y * self.block_dim.y + self.thread_idx.y;
        let z = self.block_idx.z * self.block_dim.z + self.thread_idx.z;
        z as usize * (self.grid_dim.y * self.block_dim.y) as usize + y as usize
    }

    /// Threads down the launch.
    #[inline(always)]
    pub fn row_count(&self) -> usize {
        let (grid, block) = (self.grid_dim, self.block_dim);
        (grid.z * block.z) as usize * (grid.y * block.y) as usize
    }

    #[inline(always)]
    fn threads_in_block(&self) -> usize {
        (self.block_dim.x * self.block_dim.y * self.block_dim.z) as usize
    }
}

/// The shape of one launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// Blocks in the grid, along x, y and z.
    pub grid: [u32; 3],
    /// Threads in a block, along x, y and z.
    pub block: [u32; 3],
}

impl Geometry {
    /// A launch in one dimension.
    pub fn line(blocks: u32, threads: u32) -> Self {
        Self { grid: [blocks, 1, 1], block: [threads, 1, 1] }
    }

    /// Threads in the launch.
    #[cfg(not(target_os = "cuda"))]
    pub fn threads(&self) -> u128 {
        self.grid.iter().chain(&self.block).fold(1, |all, &size| all.saturating_mul(size.into()))
    }

    /// Visits each thread of the first `blocks` along each axis of the grid.
    #[inline]
    pub fn for_each_thread_of(self, blocks: [u32; 3], mut visit: impl FnMut(Thread)) {
        let (block_dim, grid_dim) = (self.block.into(), self.grid.into());
        for_each_position(blocks, |block_idx| {
            for_each_position(self.block, |thread_idx| {
                visit(Thread { thread_idx, block_idx, block_dim, grid_dim });
            });
        });
    }
}

#[inline(always)]
fn for_each_position([width, height, depth]: [u32; 3], mut visit: impl FnMut(Dim3)) {
    for z in 0..depth {
        for y in 0..height {
            for x in 0..width {
                visit(Dim3 { x, y, z });
            }
        }
    }
}
