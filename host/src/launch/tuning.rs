//! What suits each family of card. docs/contributing/tuning.md has the reasons at length.

use crate::driver::GpuInfo;
use vecadd_device::Thread;

/// For a launch that is too small to fill the GPU, and wherever nothing better is known.
pub const SMALL_BLOCK: u32 = 256;
/// For each multiprocessor, before blocks get larger than a warp.
const FEWEST_BLOCKS: usize = 4;
const LARGEST_SPREAD_BLOCK: usize = 128;
/// Of peak bandwidth for each multiprocessor. An H100 has less than this, and an H200 more.
const FAST_MEMORY_BYTES_A_SECOND: f64 = 30e9;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The block for a launch that fills the GPU.
    pub full_block: u32,
    /// The block for one that fills it many times over, with more loads than the memory needs.
    pub long_block: u32,
    /// Of loads that a multiprocessor must have in flight to keep the memory busy.
    pub kibibytes_in_flight: usize,
    /// Of a whole array that a multiprocessor's first-level cache can keep. It is 0 where that has not been measured.
    pub kibibytes_cached: usize,
    /// Whether a launch lets the next one start, and fetch its inputs, before it has ended.
    pub starts_next_early: bool,
}

impl Tuning {
    /// `None` stands for the CPU, which steps through the launch of the oldest cards.
    pub fn of(gpu: Option<&GpuInfo>) -> Self {
        let family = gpu.map_or(0, |gpu| gpu.compute_capability.0);
        let peak =
            gpu.and_then(|gpu| Some(gpu.peak_bytes_per_second? / f64::from(gpu.multiprocessors)));
        let has_fast_memory = peak > Some(FAST_MEMORY_BYTES_A_SECOND);
        let (full_block, long_block, kibibytes_in_flight, starts_next_early) = match family {
            // Before Ampere, and Ampere with Ada. Not measured: these are CUB's choices.
            ..8 => (SMALL_BLOCK, SMALL_BLOCK, 12, false),
            8 => (SMALL_BLOCK, SMALL_BLOCK, 16, false),
            // H200 and H100, measured. Large blocks gain up to 1%. Long launches are fastest when two
            // blocks of 768 leave a quarter of the threads unused.
            9 if has_fast_memory => (1024, 768, 48, true),
            9 => (1024, 768, 32, true),
            // Blackwell. Not measured: CUB's choices, which leave out the early start (NVIDIA/cccl 5249).
            10.. => (SMALL_BLOCK, SMALL_BLOCK, 64, false),
        };
        let kibibytes_cached = if family == 9 { 216 } else { 0 };
        Self { full_block, long_block, kibibytes_in_flight, kibibytes_cached, starts_next_early }
    }
}

/// The block for a kernel that works with any. A small launch gets small blocks, so that all multiprocessors get nearly as many.
#[inline]
pub fn spread_block(threads: usize, multiprocessors: usize) -> u32 {
    let share = threads / (FEWEST_BLOCKS * multiprocessors);
    1 << share.clamp(Thread::WARP as usize, LARGEST_SPREAD_BLOCK).ilog2()
}
