//! What the commands and the tests ask about a GPU, beyond the public API.

use crate::driver::{Context, GpuInfo};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::memory::SharedGpu;

/// An open GPU's properties.
pub fn info_of(gpu: &Gpu) -> &GpuInfo {
    gpu.shared().info()
}

/// The bytes that are free on a GPU, once we have given up our spares. One that is not open is opened
/// just long enough to ask.
pub fn free_memory_of(ordinal: usize) -> Result<usize> {
    let context = Context::retain(ordinal)?;
    SharedGpu::if_open(ordinal).inspect(|shared| _ = shared.allocator.spares.release());
    context.free_memory()
}

/// A handle whose launches never turn round, so that none starts on what the last left in the L2.
pub fn always_forwards(gpu: &Gpu) -> Gpu {
    let mut gpu = gpu.clone();
    gpu.turns_round = false;
    gpu
}

/// Whether the handle asks for compressible memory.
pub fn compresses(gpu: &Gpu) -> bool {
    gpu.compresses
}

/// The sizes of block that are chosen on this GPU for one add or another, each once.
pub fn default_blocks(gpu: &Gpu) -> Vec<usize> {
    gpu.valid_launch().default_blocks()
}

/// How many times work on host slices has gone by this GPU's copy engines.
pub fn jobs_by_copy_engines(gpu: &Gpu) -> usize {
    gpu.shared().pipeline.jobs_by_copy_engines()
}

/// Waits for the handle's queue, and then lets the L2 evict held inputs as it would any others. That
/// also ends whatever other code has asked the L2 to keep, so it is for benchmarks alone.
pub fn release_held_inputs(gpu: &Gpu) -> Result<()> {
    gpu.synchronize().inspect(|()| gpu.shared().context.reset_cache_priorities())
}
