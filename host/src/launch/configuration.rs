//! Launch configurations: as asked for, as validated, and as fitted to one piece of work.

use super::limits::require_within_limits;
use super::program::{Program, Room};
use super::tuning::{SMALL_BLOCK, Tuning};
use crate::driver::{GpuInfo, Limits};
use crate::error::{Error, ErrorKind, Result};
use vecadd_device::Geometry;
use vecadd_device::cpu::Entry;
use vecadd_device::tile::Handover;

const BLOCKS_ACROSS_LINK: u32 = 32;
const MATRIX_BLOCK: [u32; 3] = [16, 16, 1];

/// Which kernel adds. All give the same result, with any valid grid and block. Other transforms
/// always take the tuned one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// 16 bytes of each array a thread. The fastest.
    #[default]
    Tuned,
    /// One element a thread.
    Simple,
    /// One element a thread, with x along the rows of a row-major matrix and y down them.
    Matrix {
        /// Elements in a row. The arrays must hold whole rows.
        columns: usize,
    },
}

/// An explicit launch configuration, for [`Gpu::with_launch`](crate::Gpu::with_launch).
///
/// What is left out is chosen to suit the GPU and the data. A grid too small for the data still
/// covers it, as each thread then adds several elements.
///
/// ```
/// use vecadd::{Kernel, Launch};
///
/// let serial = Launch::new(Kernel::Simple).grid([1, 1, 1]).block([1, 1, 1]);
/// assert_ne!(serial, Launch::default());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    kernel: Kernel,
    pub(super) grid: Option<[u32; 3]>,
    pub(super) block: Option<[u32; 3]>,
    pub(super) holds_inputs: bool,
}

impl Launch {
    /// A launch of `kernel`.
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, ..Self::default() }
    }

    /// Sets the blocks in the grid, along x, y and z.
    #[must_use]
    pub fn grid(self, blocks: [u32; 3]) -> Self {
        Self { grid: Some(blocks), ..self }
    }

    /// Sets the threads in a block, along x, y and z.
    #[must_use]
    pub fn block(self, threads: [u32; 3]) -> Self {
        Self { block: Some(threads), ..self }
    }

    /// Has the tuned kernel ask the L2 cache to evict its inputs last. It is off by default, and does
    /// nothing below compute capability 9.0.
    ///
    /// Large arrays are then added up to 1% faster. But the inputs stay in the cache after the add,
    /// and a following kernel that needs the cache is slower by far more.
    #[must_use]
    pub fn hold_inputs(self, hold: bool) -> Self {
        Self { holds_inputs: hold, ..self }
    }
}

#[inline]
pub(super) fn product(dimensions: [u32; 3]) -> u128 {
    dimensions.into_iter().map(u128::from).product()
}

/// A [`Launch`] within the limits of one GPU. No transform is launched without one.
#[derive(Clone, Copy, Debug)]
pub struct ValidLaunch {
    pub(super) launch: Launch,
    limits: Limits,
    pub(super) tuning: Tuning,
    pub(super) multiprocessors: usize,
    pub(super) threads_per_multiprocessor: usize,
}

impl ValidLaunch {
    /// Checks `launch` against a GPU, or with `None` against CUDA's own limits.
    pub fn new(launch: Launch, gpu: Option<&GpuInfo>) -> Result<Self> {
        let valid = Self {
            launch,
            limits: gpu.map_or(Limits::CUDA, |gpu| gpu.limits),
            tuning: Tuning::of(gpu),
            multiprocessors: gpu.map_or(1, |gpu| gpu.multiprocessors as usize),
            threads_per_multiprocessor: gpu
                .map_or(0, |gpu| gpu.threads_per_multiprocessor as usize),
        };
        let fixes = [
            "try a block of 256, or leave the block out",
            "use a smaller grid, which still covers the data, or leave the grid out",
        ];
        let geometry = Geometry::new(launch.grid.unwrap_or([1; 3]), valid.block_or_default());
        require_within_limits(geometry, gpu, fixes).map(|()| valid)
    }

    /// The kernel that was asked for.
    #[inline]
    pub fn kernel(&self) -> Kernel {
        self.launch.kernel
    }

    /// When an overlapped launch lets the next one start. Only on a stream of ours is that sure to be ours too.
    #[inline]
    pub(crate) fn handover(&self, is_stream_borrowed: bool) -> Handover {
        match (self.tuning.starts_next_early, is_stream_borrowed) {
            (false, _) => Handover::AtEnd,
            (true, true) => Handover::AfterWait,
            (true, false) => Handover::AtOnce,
        }
    }

    /// The same GPU's default launch.
    pub(crate) fn default_for_same_gpu(&self) -> Self {
        Self { launch: Launch::default(), ..*self }
    }

    /// The launch for large arrays in pinned host memory. A grid that covers them would read all at
    /// once and then write all at once, and use the link one way at a time.
    pub(crate) fn across_link(&self) -> Self {
        let launch = Launch::default().grid([BLOCKS_ACROSS_LINK, 1, 1]).block([SMALL_BLOCK, 1, 1]);
        Self { launch, ..*self }
    }

    /// The sizes of block that are chosen for one add or another, each once.
    pub fn default_blocks(&self) -> Vec<usize> {
        let mut blocks = vec![SMALL_BLOCK, self.tuning.long_block, self.tuning.full_block];
        blocks.dedup();
        blocks.into_iter().map(|threads| threads as usize).collect()
    }

    /// The block that was asked for, or else the one for the simple or the matrix kernel.
    fn block_or_default(&self) -> [u32; 3] {
        self.launch.block.unwrap_or(match self.launch.kernel {
            Kernel::Matrix { .. } => MATRIX_BLOCK,
            Kernel::Tuned | Kernel::Simple => [SMALL_BLOCK, 1, 1],
        })
    }

    /// Blocks of `each` that cover `items` along an axis, as far as the GPU allows.
    #[inline]
    fn blocks(&self, items: usize, each: u32, axis: usize) -> u32 {
        items.div_ceil(each as usize).clamp(1, self.limits.grid[axis] as usize) as u32
    }

    /// The launch for a kernel that has work for this many threads.
    pub(crate) fn fit_threads(&self, threads: usize) -> Geometry {
        self.cover(threads, self.block_or_default())
    }

    #[inline]
    pub(super) fn cover(&self, threads: usize, block: [u32; 3]) -> Geometry {
        let covering = || [self.blocks(threads, product(block) as u32, 0), 1, 1];
        Geometry::new(self.launch.grid.unwrap_or_else(covering), block)
    }

    /// The rows in `len` elements, and the launch for them.
    pub(crate) fn fit_matrix(&self, len: usize, columns: usize) -> Result<(usize, Geometry)> {
        if !len.is_multiple_of(columns) {
            let message = format!("{len} elements do not make whole rows of {columns} columns");
            return Err(Error::new(ErrorKind::InvalidLaunch, message));
        }
        let (rows, block) = (len / columns.max(1), self.block_or_default());
        let covering =
            [self.blocks(columns, block[0], 0), self.blocks(rows, block[1] * block[2], 1), 1];
        Ok((rows, Geometry::new(self.launch.grid.unwrap_or(covering), block)))
    }

    /// That fill the multiprocessors which a launch may use.
    #[inline]
    pub(super) fn resident_threads(&self, context: LaunchContext) -> usize {
        (self.share(context) * self.threads_per_multiprocessor).max(1)
    }

    #[inline]
    pub(super) fn share(&self, context: LaunchContext) -> usize {
        context.share.map_or(self.multiprocessors, |share| share as usize)
    }
}

/// The conditions in which a launch will run.
#[derive(Clone, Copy, Debug, Default)]
pub struct LaunchContext<'a> {
    /// The loaded kernels, which the simulator lacks.
    pub program: Option<&'a Program>,
    /// Unless that is at its end, it also fetches its first inputs while the launch before it ends.
    pub handover: Handover,
    /// The multiprocessors that it may use, if not all.
    pub share: Option<u32>,
    /// Whether it should walk from the arrays' ends to their starts.
    pub is_backwards: bool,
    /// Whether its arrays are taken to be in compressible memory.
    pub is_compressed: bool,
}

impl LaunchContext<'_> {
    /// The simulator has the kernels that a light function keeps.
    #[inline]
    pub(super) fn has(&self, entry: &Entry) -> bool {
        self.program.map_or(entry.name.kernel != "spread", |program| program.has(entry))
    }

    #[inline]
    pub(super) fn room_for(&self, entry: &Entry) -> Result<Room> {
        self.program.map_or(Ok(Room::ANY), |program| program.room_for(entry))
    }
}
