//! Views of cust's own buffers.

use crate::base::DevicePointer;
use crate::element::Element;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::memory::{DeviceView, DeviceViewMut};
use cust::memory::{DeviceBuffer, DeviceCopy};

/// What a cust buffer holds, if vecadd sees it as `T`. That is `T` itself, or for `f16` and `bf16`
/// the type of that name in half 1, the only version that cust takes. The trait is sealed.
#[expect(private_bounds, reason = "it seals the trait")]
pub trait CustElement<T>: DeviceCopy + SameBits<T> {}

impl<T, InCust: DeviceCopy + SameBits<T>> CustElement<T> for InCust {}

trait SameBits<T> {}

impl<T: Element> SameBits<T> for T {}
impl SameBits<half::f16> for cust_half::f16 {}
impl SameBits<half::bf16> for cust_half::bf16 {}

/// With the `cust` feature, which follows cust's version and not vecadd's promise of stability.
impl Gpu {
    /// Borrows a cust buffer as an input. It fails unless the buffer was allocated in this GPU's
    /// primary context, which is the one that cust's `Context::new` gives.
    ///
    /// Work on such a view first waits for the default stream, on which cust copies. It has ended
    /// when its call returns, as cust would not wait for it.
    ///
    /// ```no_run
    /// use vecadd::cust::memory::DeviceBuffer;
    ///
    /// let gpu = vecadd::open_gpu(0)?;
    /// let _context = vecadd::cust::quick_init()?;
    /// let (mut a, b) = (DeviceBuffer::from_slice(&[1, 2])?, DeviceBuffer::from_slice(&[10, 20])?);
    /// gpu.add_arrays_in_place(gpu.view_cust_mut(&mut a)?, gpu.view_cust(&b)?)?;
    /// assert_eq!(a.as_host_vec()?, [11, 22]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn view_cust<'a, T: Element>(
        &'a self,
        buffer: &'a DeviceBuffer<impl CustElement<T>>,
    ) -> Result<DeviceView<'a, T>> {
        let (shared, start) = (self.shared(), DevicePointer(buffer.as_device_ptr().as_raw()));
        // SAFETY: the buffer has the bits of `T`s and is borrowed for `'a`. cust's safe calls use
        // the default stream. No queue has that timeline, so no work on the view outlasts its call.
        unsafe { DeviceView::foreign(shared, &shared.cust_timeline, start, buffer.len()) }
    }

    /// As [`view_cust`](Self::view_cust), for an output.
    pub fn view_cust_mut<'a, T: Element>(
        &'a self,
        buffer: &'a mut DeviceBuffer<impl CustElement<T>>,
    ) -> Result<DeviceViewMut<'a, T>> {
        let view = self.view_cust(buffer)?;
        // SAFETY: the buffer is borrowed mutably for `'a`.
        Ok(unsafe { view.assume_exclusive() })
    }
}
