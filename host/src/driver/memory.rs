//! Untyped allocations: on the device, and pinned in the host.

use super::codes::OUT_OF_MEMORY;
use super::compressible::CompressibleBlock;
use super::context::{Context, Owned};
use super::header::*;
use super::result::{CallResult, call, raw};
use super::stream::Stream;
use crate::base::{DevicePointer, HostPointer};
use crate::error::{Error, ErrorKind, Result};
use cust::memory::{DeviceBuffer, cuda_free_async, cuda_free_locked, cuda_malloc_locked};
use std::ffi::c_void;
use std::sync::Arc;

pub fn mebibytes(bytes: usize) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

/// A plain `cuMemFree` waits for all work in the context, other code's included. A free into a
/// memory pool does not, so a pool is used wherever the GPU has them. Ours keeps nothing back.
#[derive(Debug)]
pub struct MemoryPool {
    /// It holds only allocations and frees, so a wait for it is short.
    pub stream: Stream,
    handle: Owned<PoolHandle>,
}

#[derive(Debug)]
struct PoolHandle(usize);

impl Drop for PoolHandle {
    fn drop(&mut self) {
        // SAFETY: it came from `cuMemPoolCreate`, and is destroyed once.
        let _ = unsafe { raw!(cuMemPoolDestroy(self.0 as *mut c_void)) };
    }
}

impl MemoryPool {
    /// `None` if the GPU has no pools.
    pub fn new(context: &Arc<Context>) -> Result<Option<Arc<Self>>> {
        let mut on_device = CUmemPoolProps {
            allocType: CU_MEM_ALLOCATION_TYPE_PINNED,
            location: CUmemLocation::on(context.device.as_raw()),
            ..Default::default()
        };
        let create = || {
            let mut handle = 0usize;
            // SAFETY: the struct has the layout of `cuda.h`, and `handle` has room for a pool's.
            unsafe {
                raw!(cuMemPoolCreate((&raw mut handle).cast(), (&raw mut on_device).cast()))?
            };
            Ok(PoolHandle(handle))
        };
        // A failure means that the GPU has no pools, or will show again in the next call.
        let Ok(handle) = Owned::create(context, create) else { return Ok(None) };
        Ok(Some(Arc::new(Self { stream: Stream::new(context)?, handle })))
    }

    fn allocate(self: &Arc<Self>, bytes: usize) -> CallResult<PooledBlock> {
        let (mut start, pool) = (0u64, self.handle.0 as *mut c_void);
        // SAFETY: the pool and the stream are live, and `start` has room for an address.
        unsafe {
            raw!(cuMemAllocFromPoolAsync((&raw mut start).cast(), bytes, pool, self.stream.raw()))?
        };
        Ok(PooledBlock { start: DevicePointer(start), pool: Arc::clone(self) })
    }
}

#[derive(Debug)]
struct PooledBlock {
    start: DevicePointer,
    pool: Arc<MemoryPool>,
}

impl Drop for PooledBlock {
    fn drop(&mut self) {
        let stream = &self.pool.stream;
        // SAFETY: it came from this pool and is freed once. Its owner has waited for its users.
        let _ = unsafe {
            cuda_free_async(
                stream.in_cust(),
                cust::memory::DevicePointer::<u8>::from_raw(self.start.0),
            )
        };
        // The wait is what returns the memory from the pool to the system.
        let _ = stream.wait();
    }
}

/// Device memory. Its owner waits for all work on it before dropping it.
#[derive(Debug, Default)]
pub struct DeviceMemory {
    pub start: DevicePointer,
    pub bytes: usize,
    block: Option<Block>,
}

#[derive(Debug)]
#[expect(dead_code, reason = "each frees its memory when dropped")]
enum Block {
    Pooled(Owned<PooledBlock>),
    Plain(Owned<DeviceBuffer<u8>>),
    Compressible(Owned<Option<CompressibleBlock>>),
}

impl DeviceMemory {
    /// It is ready once the pool's stream has been waited for.
    pub fn pooled(
        context: &Arc<Context>,
        pool: &Arc<MemoryPool>,
        bytes: usize,
    ) -> CallResult<Self> {
        let block = Owned::create(context, || pool.allocate(bytes))?;
        Ok(Self { start: block.start, bytes, block: Some(Block::Pooled(block)) })
    }

    pub fn plain(context: &Arc<Context>, bytes: usize) -> CallResult<Self> {
        // SAFETY: the host only ever sees the contents as plain numbers, copied out.
        let allocate = || call(|| unsafe { DeviceBuffer::uninitialized(bytes) });
        let buffer = Owned::create(context, allocate)?;
        let start = DevicePointer(buffer.as_device_ptr().as_raw());
        Ok(Self { start, bytes, block: Some(Block::Plain(buffer)) })
    }

    /// `None` after any refusal. A real fault will show again with ordinary memory.
    pub fn compressible(context: &Arc<Context>, bytes: usize) -> Option<Self> {
        let allocate = || CompressibleBlock::allocate(context.device.as_raw(), bytes);
        let block = Owned::create(context, allocate).ok()?;
        let &CompressibleBlock { start, bytes, .. } = block.as_ref()?;
        Some(Self { start, bytes, block: Some(Block::Compressible(block)) })
    }

    pub fn is_compressible(&self) -> bool {
        matches!(self.block, Some(Block::Compressible(_)))
    }
}

/// Page-locked host memory, which kernels and copy engines reach at its host address.
#[derive(Debug)]
pub struct PinnedMemory(Owned<Locked>);

/// Unlike cust's `LockedBuffer`, gives its address without making a reference to its contents.
#[derive(Debug)]
struct Locked(HostPointer);

impl Drop for Locked {
    fn drop(&mut self) {
        // SAFETY: it came from `cuda_malloc_locked`, and is freed once.
        let _ = unsafe { cuda_free_locked(self.0.cast::<u8>()) };
    }
}

impl PinnedMemory {
    /// Allocates at least one byte, aligned for any type, and uninitialised.
    pub fn allocate(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        // SAFETY: only the address is taken; its users write before they read.
        let allocate = || call(|| unsafe { cuda_malloc_locked::<u8>(bytes.max(1)) });
        let created = Owned::create(context, || Ok(Locked(HostPointer::new(allocate()?))));
        created.map(Self).map_err(|failure| {
            let doing = format!("pinning {} of host memory", mebibytes(bytes));
            if failure.code != OUT_OF_MEMORY {
                return failure.during(&doing);
            }
            let error = Error::new(ErrorKind::OutOfMemory, format!("{doing}: the system refused"));
            failure.attach_to(error.note("pin less, or use ordinary slices"))
        })
    }

    pub fn start(&self) -> HostPointer {
        self.0.0
    }
}
