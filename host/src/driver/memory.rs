//! Untyped allocations: on the device, and pinned in the host.

use super::codes::OUT_OF_MEMORY;
use super::context::{Context, Owned};
use super::result::{CallResult, FailedCall, call, raw};
use super::stream::Stream;
use crate::base::{DevicePointer, Error, ErrorKind, HostPointer, Result};
use cust::memory::{DeviceBuffer, cuda_free_async, cuda_free_locked, cuda_malloc_locked};
use std::ffi::c_void;
use std::sync::Arc;

fn mebibytes(bytes: usize) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

/// Gives out one GPU's memory.
///
/// A plain `cuMemFree` waits for all work in the context, other code's included. A free into a
/// memory pool does not, so a pool is used wherever the GPU has them. Ours keeps nothing back.
#[derive(Debug)]
pub struct Allocator {
    pub context: Arc<Context>,
    pool: Option<Arc<MemoryPool>>,
}

#[derive(Debug)]
struct MemoryPool {
    /// It holds only allocations and frees, so a wait for it is short.
    stream: Stream,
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

impl Allocator {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        /// `CUmemPoolProps`.
        #[repr(C)]
        struct Properties {
            allocation_type: u32,
            handle_types: u32,
            location_type: u32,
            device: i32,
            reserved: [u64; 9],
        }
        let mut on_device = Properties {
            allocation_type: 1,
            handle_types: 0,
            location_type: 1,
            device: context.device.as_raw(),
            reserved: [0; 9],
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
        let pool = match Owned::create(context, create) {
            Ok(handle) => Some(Arc::new(MemoryPool { stream: Stream::new(context)?, handle })),
            Err(_) => None,
        };
        Ok(Self { context: Arc::clone(context), pool })
    }

    /// Memory with arbitrary contents, ready for any stream.
    pub fn allocate(&self, bytes: usize) -> Result<DeviceMemory> {
        let could_fit = (1..=self.context.info.total_memory).contains(&bytes);
        if let Some(pool) = self.pool.as_ref().filter(|_| could_fit) {
            match Owned::create(&self.context, || pool.allocate(bytes)) {
                Ok(block) => {
                    return pool.stream.wait().map(|()| DeviceMemory(Block::Pooled(block)));
                }
                // A pool grows in large steps, so a plain allocation may still fit.
                Err(failure) if failure.code == OUT_OF_MEMORY => {}
                Err(failure) => return Err(self.explain(failure, bytes)),
            }
        }
        // SAFETY: the host only ever sees the contents as plain numbers, copied out.
        let allocate = || call(|| unsafe { DeviceBuffer::uninitialized(bytes) });
        let buffer = Owned::create(&self.context, allocate);
        Ok(DeviceMemory(Block::Plain(buffer.map_err(|failure| self.explain(failure, bytes))?)))
    }

    fn explain(&self, failure: FailedCall, bytes: usize) -> Error {
        let (needed, gpu) = (mebibytes(bytes), &self.context.info);
        if failure.code != OUT_OF_MEMORY {
            return failure.during(format_args!("allocating {needed} on {gpu}"));
        }
        let free =
            self.context.free_memory().map_or_else(|_| "an unknown amount".into(), mebibytes);
        let message = format!("{gpu} is out of memory: {needed} needed, {free} free");
        let fix = "use less data, or end what nvidia-smi shows to be holding memory";
        failure.attach_to(Error::new(ErrorKind::OutOfMemory, message).note(fix))
    }
}

impl MemoryPool {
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
#[derive(Debug)]
pub struct DeviceMemory(Block);

#[derive(Debug)]
enum Block {
    Pooled(Owned<PooledBlock>),
    Plain(Owned<DeviceBuffer<u8>>),
}

impl DeviceMemory {
    pub fn start(&self) -> DevicePointer {
        match &self.0 {
            Block::Pooled(block) => block.start,
            Block::Plain(buffer) => DevicePointer(buffer.as_device_ptr().as_raw()),
        }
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
                return failure.during(doing);
            }
            let error = Error::new(ErrorKind::OutOfMemory, format!("{doing}: the system refused"));
            failure.attach_to(error.note("pin less, or use ordinary slices"))
        })
    }

    pub fn start(&self) -> HostPointer {
        self.0.0
    }
}
