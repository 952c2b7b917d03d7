//! Host buffers that the GPU reaches directly.

use super::shared_gpu::SharedGpu;
use crate::driver::{PinnedMemory, require_same_process};
use crate::error::{Result, byte_size};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::{fmt, slice};
use vecadd_device::Plain;

/// Page-locked host memory, from [`Gpu::pinned`](crate::Gpu::pinned). It is used as a slice.
///
/// Adds and transfers on that GPU recognise it, or any part of it, and skip their staging copy.
/// Pinning is slow, about half a second a gigabyte, so it pays only for a buffer that is reused.
/// When one is dropped, the driver waits for all work on the GPU, other code's included.
///
/// ```no_run
/// use vecadd::Adder;
///
/// let gpu = vecadd::open_gpu(0)?;
/// let (mut total, mut step) = (gpu.pinned::<f32>(1 << 24)?, gpu.pinned(1 << 24)?);
/// step.fill(0.5);
/// gpu.add_in_place(&mut total, &step)?;
/// assert_eq!(total[7], 0.5);
/// # Ok::<(), vecadd::Error>(())
/// ```
pub struct PinnedBuffer<T> {
    memory: PinnedMemory,
    len: usize,
    shared: Arc<SharedGpu>,
    element: PhantomData<T>,
}

impl<T: Plain> PinnedBuffer<T> {
    pub(crate) fn zeros(shared: &Arc<SharedGpu>, len: usize) -> Result<Self> {
        let bytes = byte_size::<T>(len)?;
        let memory =
            shared.allocator.making_room(|| PinnedMemory::allocate(&shared.context, bytes))?;
        // SAFETY: the allocation is ours alone, and `bytes` long.
        unsafe { memory.start().cast::<u8>().write_bytes(0, bytes) };
        shared.pipeline.pinned.insert(memory.start(), bytes);
        Ok(Self { memory, len, shared: Arc::clone(shared), element: PhantomData })
    }
}

impl<T: Plain> Deref for PinnedBuffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: `len` initialised elements, which the GPU uses only within a call that borrows them.
        unsafe { slice::from_raw_parts(self.memory.start().cast::<T>(), self.len) }
    }
}

impl<T: Plain> DerefMut for PinnedBuffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and `self` is borrowed mutably.
        unsafe { slice::from_raw_parts_mut(self.memory.start().cast(), self.len) }
    }
}

impl<T> Drop for PinnedBuffer<T> {
    fn drop(&mut self) {
        if require_same_process().is_ok() {
            self.shared.pipeline.pinned.remove(self.memory.start());
        }
    }
}

impl<T: Plain + fmt::Debug> fmt::Debug for PinnedBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
