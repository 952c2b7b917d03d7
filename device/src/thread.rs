//! Where a thread stands in its launch.

use crate::geometry::{Dim3, Geometry};

/// CUDA C++'s `threadIdx`, `blockIdx`, `blockDim` and `gridDim`, as a value that a CPU can have.
///
/// Indices are widened before they are multiplied: cuda_std's own `index_1d` wraps at 2^32.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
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
    /// The thread at this place in a launch.
    #[doc(hidden)]
    #[inline(always)]
    pub fn at(Geometry { grid, block, .. }: Geometry, block_idx: Dim3, thread_idx: Dim3) -> Self {
        Self { thread_idx, block_idx, block_dim: block.into(), grid_dim: grid.into() }
    }

    /// The GPU thread that calls this.
    #[cfg(any(target_os = "cuda", feature = "cuda_std"))]
    #[inline(always)]
    pub fn current() -> Self {
        use crate::compiler::thread::*;
        Self {
            thread_idx: [thread_idx_x(), thread_idx_y(), thread_idx_z()].into(),
            block_idx: [block_idx_x(), block_idx_y(), block_idx_z()].into(),
            block_dim: [block_dim_x(), block_dim_y(), block_dim_z()].into(),
            grid_dim: [grid_dim_x(), grid_dim_y(), grid_dim_z()].into(),
        }
    }

    /// A barrier: CUDA C++'s `__syncthreads()`. It returns when all threads of the block have
    /// reached it, and each then sees what the others wrote before it.
    ///
    /// # Safety
    /// Every thread of the block reaches this same call, equally often. A run on the CPU checks that.
    /// It tells barriers apart by their line, so give `#[track_caller]` to a helper that has one.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn sync_block(&self) {
        #[cfg(target_os = "cuda")]
        crate::compiler::thread::sync_threads();
        #[cfg(not(target_os = "cuda"))]
        crate::cpu::block::wait_at_barrier();
    }

    /// The thread's number among all of the launch: x runs fastest, then y, then z, and threads
    /// before blocks. In one dimension it is `blockIdx.x * blockDim.x + threadIdx.x`.
    #[inline(always)]
    pub fn index(&self) -> usize {
        let (block, grid) = (self.block_idx, self.grid_dim);
        // A grid's y and z are below 2^16, so this product fits 32 bits.
        let block = (block.z * grid.y + block.y) as usize * grid.x as usize + block.x as usize;
        block * self.threads_in_block() + self.place_in_block() as usize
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
    pub(crate) fn place_in_block(&self) -> u32 {
        let (thread, size) = (self.thread_idx, self.block_dim);
        (thread.z * size.y + thread.y) * size.x + thread.x
    }

    #[inline(always)]
    fn threads_in_block(&self) -> usize {
        (self.block_dim.x * self.block_dim.y * self.block_dim.z) as usize
    }
}
