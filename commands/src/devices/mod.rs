//! The driver, and what each GPU offers.

pub mod command;

use crate::shared::{Driver, Identity, visible};
use anyhow::Result;
use serde::Serialize;
use vecadd_arrays::{Exit, Problem};
use vecadd_host::driver::gpu_info;
use vecadd_host::probe::free_memory_of;

#[derive(Serialize)]
pub struct DevicesReport {
    pub driver: Driver,
    pub gpus: Vec<Entry>,
}

/// A GPU that fails keeps what could be learnt of it, and hides no other.
#[derive(Serialize)]
pub struct Entry {
    pub ordinal: usize,
    #[serde(flatten)]
    pub identity: Option<Identity>,
    #[serde(flatten)]
    pub properties: Option<Properties>,
    pub error: Option<Problem>,
}

#[derive(Serialize)]
pub struct Properties {
    pub multiprocessors: u32,
    pub free_memory_bytes: Option<usize>,
    pub total_memory_bytes: usize,
    pub l2_bytes: usize,
    pub ecc: bool,
    pub max_threads_per_block: u32,
    pub max_block: [u32; 3],
    pub max_grid: [u32; 3],
    pub shared_memory_per_block_bytes: usize,
    pub shared_memory_per_multiprocessor_bytes: usize,
}

/// Describes one GPU, or all that are visible.
pub fn list(only: Option<usize>) -> Result<DevicesReport> {
    let ordinals = visible::ordinals(only)?;
    let mut driver = Driver::describe()?;
    driver
        .warnings
        .extend(visible::unseen_gpus(vecadd_host::gpu_count()?).map(|unseen| unseen.message));
    Ok(DevicesReport { driver, gpus: ordinals.into_iter().map(describe).collect() })
}

fn describe(ordinal: usize) -> Entry {
    let info = gpu_info(ordinal);
    let free = info.clone().and_then(|_| free_memory_of(ordinal));
    let properties = info.as_ref().ok().map(|gpu| Properties {
        multiprocessors: gpu.multiprocessors,
        free_memory_bytes: free.clone().ok(),
        total_memory_bytes: gpu.total_memory,
        l2_bytes: gpu.l2_size,
        ecc: gpu.has_ecc,
        max_threads_per_block: gpu.limits.threads_per_block,
        max_block: gpu.limits.block,
        max_grid: gpu.limits.grid,
        shared_memory_per_block_bytes: gpu.shared_memory_per_block,
        shared_memory_per_multiprocessor_bytes: gpu.shared_memory_per_multiprocessor,
    });
    let error = free.err().map(|error| Problem::from(&error.into()));
    Entry { ordinal, identity: info.as_ref().ok().map(Identity::from), properties, error }
}

impl DevicesReport {
    pub fn exit(&self) -> Exit {
        Exit::gravest(self.gpus.iter().filter_map(|gpu| Some(gpu.error.as_ref()?.exit_code)))
    }
}
