//! Makes, clones and fills device arrays of any type.

use crate::backend::{Backend, Handle, Target};
use crate::base::{DevicePointer, Pointer, for_each_chunk_mut};
use crate::cpu::Cpu;
use crate::driver::Stream;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::memory::{DeviceArray, DeviceView, DeviceViewMut};
use duplicate::duplicate_item;
use vecadd_device::Plain;
use vecadd_device::plain::{with_bytes, zero};

#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend])]
impl Each {
    /// Copies `values` into a new device array.
    pub fn upload<T: Plain>(&self, values: &[T]) -> Result<DeviceArray<T>> {
        let mut array = match self.gpu() {
            Some(gpu) => DeviceArray::allocate(gpu.shared(), values.len(), gpu.compresses, None)?,
            None => DeviceArray::on_host(values.len())?,
        };
        array.upload_from(values).map(|()| array)
    }

    /// A new device array of zeros.
    pub fn zeros<T: Plain>(&self, len: usize) -> Result<DeviceArray<T>> {
        let mut array = self.new_output(len)?;
        self.fill_array(&mut array, zero()).map(|()| array)
    }

    /// Queues a copy of a `&DeviceArray` or a view into a new device array.
    pub fn clone_array<'a, T: Plain>(
        &self,
        array: impl Into<DeviceView<'a, T>>,
    ) -> Result<DeviceArray<T>> {
        let from = array.into();
        let mut clone = self.new_output(from.len())?;
        let mut to = DeviceViewMut::from(&mut clone);
        match self.target_for(&[from.lent(), to.lent()])? {
            Target::Queue(gpu, _) => gpu.queue().copy(from, DeviceViewMut::from(&mut to)),
            // SAFETY: the CPU's arrays are host memory.
            _ => to.upload_from(unsafe { from.on_host() }),
        }?;
        Ok(clone)
    }

    /// Queues the setting of each element to `value`, in a `&mut DeviceArray` or a mutable view.
    pub fn fill_array<'a, T: Plain>(
        &self,
        array: impl Into<DeviceViewMut<'a, T>>,
        value: T,
    ) -> Result<()> {
        let mut to = array.into();
        match self.target_for(&[to.lent()])? {
            // SAFETY: the range is the view, which `submit` makes outlive the work.
            Target::Queue(gpu, arrays) => gpu.queue().submit(arrays, None, &mut |stream| unsafe {
                with_bytes(&value, |element| {
                    queue_fill(stream, to.as_view().start(), to.as_view().bytes(), element)
                })
            }),
            _ => {
                // SAFETY: the CPU's arrays are host memory.
                for_each_chunk_mut(unsafe { to.on_host() }, &|_, chunk| chunk.fill(value));
                Ok(())
            }
        }
    }

    /// Waits for the work in this handle's queue, and reports a fault in any of it.
    pub fn synchronize(&self) -> Result<()> {
        self.gpu().map_or(Ok(()), |gpu| gpu.queue().synchronize())
    }
}

/// A type may have any size, and so no kernel of ours. The first element is set byte by byte, and then doubled.
///
/// # Safety
/// The range is whole elements, and stays valid until the work has run.
unsafe fn queue_fill(
    stream: &Stream,
    start: DevicePointer,
    bytes: usize,
    element: &[u8],
) -> Result<()> {
    // SAFETY: each step is within the range, and a copy's two halves lie apart.
    unsafe {
        if bytes == 0 || element.iter().all(|&byte| byte == element[0]) {
            return stream.queue_setting(start, bytes, element.first().copied().unwrap_or(0));
        }
        let mut done = 0;
        for run in element.chunk_by(u8::eq) {
            stream.queue_setting(start.offset(done), run.len(), run[0])?;
            done += run.len();
        }
        while done < bytes {
            stream.queue_copy(start, start.offset(done), done.min(bytes - done))?;
            done *= 2;
        }
    }
    Ok(())
}
