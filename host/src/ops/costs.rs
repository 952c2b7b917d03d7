//! What a kernel costs: its time, and its share of a multiprocessor.

use super::stopwatch::Stopwatch;
use crate::backend::{Backend, Handle};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::gpu::Gpu;
use cust::function::FunctionAttribute::*;
use duplicate::duplicate_item;
use std::fmt;
use std::time::{Duration, Instant};
use vecadd_device::Geometry;
use vecadd_device::cpu::{Declared, Entry};

/// What the driver's compiler has made of one kernel, for one GPU. It displays as a line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// The kernel's name in the PTX, by which NVIDIA's profilers know it.
    pub name: String,
    /// Registers of each thread. The more it has, the fewer threads run at once.
    pub registers: usize,
    /// Of a block's `shared!` arrays. Dynamic shared memory comes on top.
    pub shared_bytes: usize,
    /// Of each thread's local memory, which is as slow as global memory. It holds registers that were spilled for lack of
    /// room, and arrays that are indexed at run time. With 0, nothing was spilled.
    pub local_bytes: usize,
    /// The largest block that has enough registers.
    pub most_threads: usize,
    /// The grid and the block of its latest launch, if it has had one.
    pub last_launch: Option<Geometry>,
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, registers, shared_bytes, local_bytes, most_threads, last_launch } = self;
        write!(
            f,
            "{name}: {registers} registers, {shared_bytes} bytes of static shared memory, {local_bytes} bytes local or \
             spilled, blocks of up to {most_threads} threads"
        )?;
        last_launch.map_or(Ok(()), |Geometry { grid, block, .. }| {
            write!(f, ", last launched as {grid:?} blocks of {block:?}")
        })
    }
}

#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend])]
impl Each {
    /// How long the GPU takes, by its own clock, over what `work` puts in this handle's queue. It waits for that. On the CPU,
    /// it is the time that `work` takes.
    ///
    /// Any time that the GPU stands idle until `work` returns counts too. So queue many short launches in one call, and
    /// time a kernel after its first run. Work on host slices uses no queue: time that with `Instant`.
    ///
    /// ```no_run
    /// let gpu = vecadd::open_gpu(0)?;
    /// let (mut total, step) = (gpu.zeros::<f32>(1 << 26)?, gpu.zeros(1 << 26)?);
    /// let time = gpu.time(|| (0..100).try_for_each(|_| gpu.add_arrays_in_place(&mut total, &step)))?;
    /// println!("an add takes {:?}", time / 100);
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let Some(gpu) = self.gpu() else {
            let start = Instant::now();
            return work().map(|()| start.elapsed());
        };
        gpu.queue().stream().require_waitable()?;
        let seconds = Stopwatch::new(gpu)?.time(work)?;
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }
}

impl Gpu {
    /// The resources of each kernel that a declaration makes. A generic one makes some for each type, and a transform
    /// or a reduction makes several, among which each launch chooses.
    pub fn resources<K: Declared>(&self, _declaration: K) -> Result<Vec<Resources>> {
        let is_loaded = K::ALL.iter().any(|entry| self.program.has(entry));
        K::ALL
            .iter()
            .filter(|entry| !is_loaded || self.program.has(entry))
            .map(|entry| self.resources_of(entry))
            .collect()
    }

    fn resources_of(&self, entry: &Entry) -> Result<Resources> {
        let (function, last_launch) = self.program.function(entry)?;
        Ok(Resources {
            name: entry.name.to_string(),
            registers: function.attribute(NumRegisters)?,
            shared_bytes: function.attribute(SharedMemorySizeBytes)?,
            local_bytes: function.attribute(LocalSizeBytes)?,
            most_threads: function.attribute(MaxThreadsPerBlock)?,
            last_launch,
        })
    }
}
