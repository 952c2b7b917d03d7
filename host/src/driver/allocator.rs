//! Gives out one GPU's memory: a spare if one suits, or else new memory from the driver.

use super::codes::OUT_OF_MEMORY;
use super::context::Context;
use super::memory::{DeviceMemory, MemoryPool, mebibytes};
use super::order::{Timeline, Uses};
use super::ownership::require_same_process;
use super::result::FailedCall;
use super::spares::{Allocation, Need, Spares};
use crate::error::{Error, ErrorKind, Result};
use std::sync::Arc;

#[derive(Debug)]
pub struct Allocator {
    pub context: Arc<Context>,
    pub spares: Arc<Spares>,
    pool: Option<Arc<MemoryPool>>,
}

impl Allocator {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let spares = Spares::new(context.info.total_memory);
        Ok(Self { context: Arc::clone(context), spares, pool: MemoryPool::new(context)? })
    }

    /// Memory with arbitrary contents, for an array that is first written on `timeline`, or with
    /// `None` by a transfer.
    pub fn for_array(&self, need: Need, timeline: Option<&Timeline>) -> Result<Allocation> {
        require_same_process()?;
        // A graph may be launched on any stream, and so is not ordered after this one's earlier work.
        let is_captured = timeline.map_or(Ok(false), |line| line.stream.is_capturing())?;
        if let Some(spare) = self.spares.take(need, timeline.filter(|_| !is_captured)) {
            return Ok(spare);
        }
        Ok(Allocation { uses: Uses::default(), memory: self.allocate(need)?, made_for: need })
    }

    /// Memory with arbitrary contents, ready for any stream.
    pub fn allocate(&self, need: Need) -> Result<DeviceMemory> {
        self.making_room(|| self.ask_driver(need))
    }

    /// If `attempt` runs out of memory, gives up the spares and makes it again.
    pub fn making_room<T>(&self, attempt: impl Fn() -> Result<T>) -> Result<T> {
        match attempt() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                self.spares.release();
                attempt()
            }
            outcome => outcome,
        }
    }

    fn ask_driver(&self, Need { bytes, compression }: Need) -> Result<DeviceMemory> {
        let could_fit = (1..=self.context.info.total_memory).contains(&bytes);
        if compression
            && could_fit
            && let Some(memory) = DeviceMemory::compressible(&self.context, bytes)
        {
            return Ok(memory);
        }
        if let Some(pool) = self.pool.as_ref().filter(|_| could_fit) {
            match DeviceMemory::pooled(&self.context, pool, bytes) {
                Ok(memory) => return pool.stream.wait().map(|()| memory),
                // A pool grows in large steps, so a plain allocation may still fit.
                Err(failure) if failure.code == OUT_OF_MEMORY => {}
                Err(failure) => return Err(self.explain(failure, bytes)),
            }
        }
        DeviceMemory::plain(&self.context, bytes).map_err(|failure| self.explain(failure, bytes))
    }

    fn explain(&self, failure: FailedCall, bytes: usize) -> Error {
        let (needed, gpu) = (mebibytes(bytes), &self.context.info);
        if failure.code != OUT_OF_MEMORY {
            return failure.during(&format_args!("allocating {needed} on {gpu}"));
        }
        let free =
            self.context.free_memory().map_or_else(|_| "an unknown amount".into(), mebibytes);
        let message = format!("{gpu} is out of memory: {needed} needed, {free} free");
        let fix = "use less data, or end what nvidia-smi shows to be holding memory";
        failure.attach_to(Error::new(ErrorKind::OutOfMemory, message).note(fix))
    }
}
