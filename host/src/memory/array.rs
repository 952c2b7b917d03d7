//! Typed arrays that own device memory.

use super::shared_gpu::SharedGpu;
use super::view::{DeviceView, DeviceViewMut, Home};
use crate::base::{DevicePointer, HostPointer, zeroed_vec};
use crate::driver::{Allocation, Need, Resource, Timeline};
use crate::error::{Result, byte_size};
use std::fmt;
use std::ops::RangeBounds;
use std::sync::Arc;
use vecadd_device::Plain;

/// An array in a GPU's memory, from [`Gpu::upload`](crate::Gpu::upload) or
/// [`Gpu::zeros`](crate::Gpu::zeros). It keeps that GPU open. It may be dropped while queued work
/// still uses it, and its memory is then [kept for a new array](crate::Gpu::release_spare_memory).
/// The drop waits for that work if it also uses a [view of other code's memory](crate::Queue::view).
///
/// One that the [`Cpu`](crate::Cpu) has made is host memory, and works there as any other does on its GPU.
///
/// ```no_run
/// let gpu = vecadd::open_gpu(0)?;
/// let values = gpu.upload(&[1, 2, 4, 8])?;
/// let neighbours = gpu.add_arrays(values.view(..3)?, values.view(1..)?)?;
/// assert_eq!(neighbours.download()?, [3, 6, 12]);
/// # Ok::<(), vecadd::Error>(())
/// ```
pub struct DeviceArray<T> {
    start: DevicePointer,
    len: usize,
    on_gpu: Option<OnGpu>,
    /// It is used only through `start`.
    _on_host: Vec<T>,
}

struct OnGpu {
    allocation: Allocation,
    shared: Arc<SharedGpu>,
}

impl Drop for OnGpu {
    fn drop(&mut self) {
        self.shared.allocator.spares.offer(std::mem::take(&mut self.allocation));
    }
}

impl<T: Plain> DeviceArray<T> {
    /// The caller writes every element before handing the array out: on `timeline`, or with `None` by a
    /// transfer.
    pub(crate) fn allocate(
        shared: &Arc<SharedGpu>,
        len: usize,
        compression: bool,
        timeline: Option<&Timeline>,
    ) -> Result<Self> {
        let need = Need { bytes: byte_size::<T>(len)?, compression };
        let allocation = shared.allocator.for_array(need, timeline)?;
        let (start, on_gpu) =
            (allocation.memory.start, Some(OnGpu { allocation, shared: Arc::clone(shared) }));
        Ok(Self { start, len, on_gpu, _on_host: Vec::new() })
    }

    pub(crate) fn on_host(len: usize) -> Result<Self> {
        let mut zeros = zeroed_vec::<T>(len)?;
        Ok(Self {
            start: HostPointer::new(zeros.as_mut_ptr()).as_seen_by_kernels(),
            len,
            on_gpu: None,
            _on_host: zeros,
        })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The `CUdeviceptr` of the first element, for other CUDA code. It is good until the array is
    /// dropped, and means nothing if the array is empty. On the CPU, it is a host address.
    ///
    /// vecadd does not know of that code's work. Order it after ours, by sharing a
    /// [borrowed stream](crate::Gpu::borrow_stream) or with [`Gpu::synchronize`](crate::Gpu::synchronize),
    /// and wait for it before a download, a drop, or work on another queue.
    pub fn device_ptr(&self) -> u64 {
        self.start.0
    }

    /// Whether it got the memory that [`Gpu::with_compression`](crate::Gpu::with_compression) asks for.
    pub fn is_compressible(&self) -> bool {
        self.on_gpu.as_ref().is_some_and(|it| it.allocation.memory.is_compressible())
    }

    /// A view of `range`, which may start at any element. It fails if that is out of bounds.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<DeviceView<'_, T>> {
        DeviceView::from(self).view(range)
    }

    /// As [`view`](Self::view), for writing.
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> Result<DeviceViewMut<'_, T>> {
        let view = self.view(range)?;
        // SAFETY: the view borrows `self` mutably.
        Ok(unsafe { view.assume_exclusive() })
    }

    /// Overwrites the array with `values`, which must be as long.
    pub fn upload_from(&mut self, values: &[T]) -> Result<()> {
        DeviceViewMut::from(self).upload_from(values)
    }

    /// Waits for the work that writes the array, and copies the array to a new vector.
    pub fn download(&self) -> Result<Vec<T>> {
        DeviceView::from(self).download()
    }

    /// Waits for the work that writes the array, and copies the array to `out`, which must be as long.
    pub fn download_into(&self, out: &mut [T]) -> Result<()> {
        DeviceView::from(self).download_into(out)
    }
}

impl<'a, T: Plain> From<&'a DeviceArray<T>> for DeviceView<'a, T> {
    fn from(array: &'a DeviceArray<T>) -> Self {
        let home = array
            .on_gpu
            .as_ref()
            .map(|it| Home { shared: &it.shared, resource: Resource::Array(&it.allocation.uses) });
        // SAFETY: the array owns this memory and is borrowed for `'a`. Its next owner, and its
        // release, are ordered after its uses.
        unsafe { Self::new(home, array.start, array.len) }
    }
}

impl<'a, T: Plain> From<&'a mut DeviceArray<T>> for DeviceViewMut<'a, T> {
    fn from(array: &'a mut DeviceArray<T>) -> Self {
        // SAFETY: the array is borrowed mutably for `'a`.
        unsafe { DeviceView::from(&*array).assume_exclusive() }
    }
}

impl<T: Plain> fmt::Debug for DeviceArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceArray").field(&DeviceView::from(self)).finish()
    }
}
