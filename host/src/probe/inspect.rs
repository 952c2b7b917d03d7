//! What the commands and the tests ask about a GPU, beyond the lasting API.

use crate::api::Gpu;
use crate::arrays::{DeviceView, SharedGpu};
use crate::base::{Element, Number, Result};
use crate::driver::{Context, GpuInfo};
use crate::launch::{LaunchContext, Operands};
use crate::work::add;
use vecadd_device::Geometry;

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

/// The grid and block that this handle gives the add of these views.
pub fn geometry_of_add<T: Element>(
    gpu: &Gpu,
    inputs: [DeviceView<T>; 2],
    out: DeviceView<T>,
) -> Result<Geometry> {
    let operands = Operands::new::<T, 2>(inputs.map(|view| view.start()), out.start(), out.len());
    let context = LaunchContext { is_compressed: gpu.compresses, ..LaunchContext::default() };
    Ok(add::operation(T::DTYPE).bind(gpu.valid_launch(), operands, context)?.geometry)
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
