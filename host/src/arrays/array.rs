//! Typed arrays that own device memory.

use super::shared_gpu::SharedGpu;
use super::view::{DeviceView, DeviceViewMut};
use crate::base::{Element, Result, byte_size};
use crate::driver::{DeviceMemory, Uses};
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

/// An array in a GPU's memory, from [`Gpu::upload`](crate::Gpu::upload) or
/// [`Gpu::zeros`](crate::Gpu::zeros). It keeps that GPU open. Dropping it waits for the queued
/// work that uses it, on whichever queue.
///
/// ```no_run
/// let gpu = vecadd::open_gpu(0)?;
/// let values = gpu.upload(&[1, 2, 4, 8])?;
/// let neighbours = gpu.add_arrays(values.view(..3)?, values.view(1..)?)?;
/// assert_eq!(neighbours.download()?, [3, 6, 12]);
/// # Ok::<(), vecadd::Error>(())
/// ```
pub struct DeviceArray<T> {
    /// First, so that a drop waits for queued work before it frees the memory.
    uses: Uses,
    memory: DeviceMemory,
    len: usize,
    shared: Arc<SharedGpu>,
    element: PhantomData<T>,
}

impl<T: Element> DeviceArray<T> {
    /// The caller writes every element before handing the array out.
    pub(crate) fn allocate(shared: &Arc<SharedGpu>, len: usize) -> Result<Self> {
        let memory = shared.allocator.allocate(byte_size::<T>(len)?)?;
        Ok(Self {
            uses: Uses::default(),
            memory,
            len,
            shared: Arc::clone(shared),
            element: PhantomData,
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
    /// dropped, and means nothing if the array is empty.
    ///
    /// vecadd does not know of that code's work. Order it after ours, by sharing a
    /// [borrowed stream](crate::Gpu::borrow_stream) or with [`Gpu::synchronize`](crate::Gpu::synchronize),
    /// and wait for it before a download, a drop, or work on another queue.
    pub fn device_ptr(&self) -> u64 {
        self.memory.start().0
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

impl<'a, T: Element> From<&'a DeviceArray<T>> for DeviceView<'a, T> {
    fn from(array: &'a DeviceArray<T>) -> Self {
        // SAFETY: the array owns this memory, is borrowed for `'a`, and waits for its uses before
        // it frees it.
        unsafe { Self::of_array(&array.shared, &array.uses, array.memory.start(), array.len) }
    }
}

impl<'a, T: Element> From<&'a mut DeviceArray<T>> for DeviceViewMut<'a, T> {
    fn from(array: &'a mut DeviceArray<T>) -> Self {
        // SAFETY: the array is borrowed mutably for `'a`.
        unsafe { DeviceView::from(&*array).assume_exclusive() }
    }
}

impl<T: Element> fmt::Debug for DeviceArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceArray").field(&DeviceView::from(self)).finish()
    }
}
