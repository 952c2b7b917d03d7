//! Borrowed ranges of device memory: the `&[T]` and `&mut [T]` of the GPU.

use super::shared_gpu::SharedGpu;
use crate::base::{DevicePointer, Pointer, zeroed_vec};
use crate::driver::{Access, Resource, Timeline};
use crate::element::{Element, name_of};
use crate::error::{Error, ErrorKind, Result, byte_size, same_length};
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::{fmt, slice};
use vecadd_device::Plain;

/// The GPU that an array is on, and what orders the work on it. The CPU's arrays have none.
#[derive(Clone, Copy)]
pub(crate) struct Home<'a> {
    pub shared: &'a SharedGpu,
    pub resource: Resource<'a>,
}

/// An array as one call uses it.
#[derive(Clone, Copy)]
pub(crate) struct Lent<'a> {
    pub home: Option<Home<'a>>,
    pub access: Access,
}

impl Lent<'_> {
    /// Checks that it is on this GPU, or with `None` on the CPU.
    #[inline]
    pub fn require_in(&self, gpu: Option<&SharedGpu>) -> Result<()> {
        let fix = "download it from the one and upload it to the other";
        SharedGpu::require_same(gpu, self.home.map(|home| home.shared), "an array", fix)
    }

    pub fn wait(&self) -> Result<()> {
        self.home.map_or(Ok(()), |home| home.resource.wait_for(self.access))
    }
}

/// A shared borrow of part of a [`DeviceArray`](crate::DeviceArray), or of
/// [other code's memory](crate::Queue::view).
#[derive(Clone, Copy)]
pub struct DeviceView<'a, T> {
    home: Option<Home<'a>>,
    start: DevicePointer,
    len: usize,
    element: PhantomData<&'a [T]>,
}

impl<'a, T: Plain> DeviceView<'a, T> {
    /// # Safety
    /// The range is its home's memory, or else the host's. Nothing else writes it during `'a`, and its home orders all work
    /// on it, and its release.
    pub(crate) unsafe fn new(home: Option<Home<'a>>, start: DevicePointer, len: usize) -> Self {
        Self { home, start, len, element: PhantomData }
    }

    /// A view of other code's memory, after the checks that the driver allows.
    ///
    /// # Safety
    /// The range stays allocated while work on it is queued on `home`, and for `'a`. Its owner's
    /// writes are ordered on `home`.
    pub(crate) unsafe fn foreign(
        shared: &'a SharedGpu,
        home: &'a Timeline,
        start: DevicePointer,
        len: usize,
    ) -> Result<Self> {
        let (address, dtype, bytes) = (start.0, name_of::<T>(), byte_size::<T>(len)?);
        if len > 0 && !start.address().is_multiple_of(align_of::<T>()) {
            let message = format!("the pointer {address:#x} is not aligned for {dtype}");
            return Err(Error::new(ErrorKind::InvalidPointer, message));
        }
        // An address that the GPU owns is far from overflowing.
        let owns = |offset| shared.context.owns(start.offset(offset));
        if bytes > 0 && !(owns(0)? && owns(bytes - 1)?) {
            let gpu = shared.info();
            let message =
                format!("the {len} {dtype} at {address:#x} are not in the memory of {gpu}");
            return Err(Error::new(ErrorKind::WrongGpu, message)
                .note("check the length, and allocate them in that GPU's primary context"));
        }
        let start = if len > 0 { start } else { DevicePointer(0) };
        Ok(Self {
            home: Some(Home { shared, resource: Resource::Foreign(home) }),
            start,
            len,
            element: PhantomData,
        })
    }

    /// # Safety
    /// Nothing else reads the range during `'a` either.
    pub(crate) unsafe fn assume_exclusive(self) -> DeviceViewMut<'a, T> {
        DeviceViewMut(self)
    }

    pub(crate) fn lent(&self) -> Lent<'a> {
        Lent { home: self.home, access: Access::Read }
    }

    /// # Safety
    /// It is on the CPU.
    pub(crate) unsafe fn on_host(self) -> &'a [T] {
        // SAFETY: such a view is a part of a vector, which is borrowed for `'a`.
        unsafe { slice::from_raw_parts(self.start.for_kernel(), self.len) }
    }

    pub(crate) fn start(&self) -> DevicePointer {
        self.start
    }

    pub(crate) fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// The `CUdeviceptr` of the first element. See
    /// [`DeviceArray::device_ptr`](crate::DeviceArray::device_ptr).
    pub fn device_ptr(&self) -> u64 {
        self.start.0
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A view of `range` within this one. It fails if that is out of bounds.
    #[inline]
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        // Wide, so that `..=usize::MAX` is out of bounds and not an overflow.
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&start) => start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        if start > end || end > self.len as u128 {
            return Err(out_of_range(start, end, self.len));
        }
        let first = self.start.offset(start as usize * size_of::<T>());
        Ok(Self { start: first, len: (end - start) as usize, ..*self })
    }

    /// Waits for the work that writes the elements, and copies them to a new vector.
    pub fn download(&self) -> Result<Vec<T>> {
        let mut values = zeroed_vec(self.len)?;
        self.download_into(&mut values)?;
        Ok(values)
    }

    /// Waits for the work that writes the elements, and copies them to `out`, which must be as long.
    pub fn download_into(&self, out: &mut [T]) -> Result<()> {
        same_length([("the device array", self.len), ("the output", out.len())])?;
        self.lent().wait()?;
        // SAFETY: the view is its home's memory and as long as `out`, and its writers have ended.
        unsafe {
            match self.home {
                Some(home) => home.shared.pipeline.download(self.start, out)?,
                None => out.copy_from_slice(self.on_host()),
            }
        }
        Ok(())
    }
}

/// The same memory, as elements. It panics unless they are whole and aligned.
#[inline]
pub fn cast_view<T: Element>(bytes: DeviceView<'_, u8>) -> DeviceView<'_, T> {
    let DeviceView { home, start, len, .. } = bytes;
    assert!((start.address() | len).is_multiple_of(size_of::<T>()));
    DeviceView { home, start, len: len / size_of::<T>(), element: PhantomData }
}

/// As [`cast_view`], for writing.
#[inline]
pub fn cast_view_mut<T: Element>(bytes: DeviceViewMut<'_, u8>) -> DeviceViewMut<'_, T> {
    DeviceViewMut(cast_view(bytes.0))
}

/// An exclusive borrow of part of a [`DeviceArray`](crate::DeviceArray). Pass it to an add as
/// `&mut view` to use it again afterwards.
///
/// ```no_run
/// let gpu = vecadd::open_gpu(0)?;
/// let mut array = gpu.upload(&[1, 2, 30, 40])?;
/// let (front, back) = array.view_mut(..)?.split_at(2)?;
/// gpu.add_arrays_in_place(front, back.as_view())?;
/// assert_eq!(array.download()?, [31, 42, 30, 40]);
/// # Ok::<(), vecadd::Error>(())
/// ```
pub struct DeviceViewMut<'a, T>(DeviceView<'a, T>);

impl<'a, T: Plain> DeviceViewMut<'a, T> {
    pub(crate) fn lent(&self) -> Lent<'a> {
        Lent { access: Access::Write, ..self.0.lent() }
    }

    /// # Safety
    /// It is on the CPU.
    pub(crate) unsafe fn on_host(&mut self) -> &mut [T] {
        // SAFETY: such a view is a part of a vector, and is exclusive.
        unsafe { slice::from_raw_parts_mut(self.0.start.for_kernel(), self.0.len) }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same elements, for reading.
    pub fn as_view(&self) -> DeviceView<'_, T> {
        self.0
    }

    /// A view of `range` within this one, for writing. It fails if that is out of bounds.
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> Result<DeviceViewMut<'_, T>> {
        self.0.view(range).map(DeviceViewMut)
    }

    /// The elements before `middle`, and the rest. It fails if `middle` is past the end.
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        Ok((Self(self.0.view(..middle)?), Self(self.0.view(middle..)?)))
    }

    /// Overwrites the elements with `values`, which must be as long.
    pub fn upload_from(&mut self, values: &[T]) -> Result<()> {
        same_length([("the device array", self.len()), ("the input", values.len())])?;
        // SAFETY: they are as many elements of the same type.
        unsafe { self.upload_bytes(values) }
    }

    /// # Safety
    /// `values` has as many bytes as the view, and they suit any type that it is later read as.
    pub(crate) unsafe fn upload_bytes<U>(&mut self, values: &[U]) -> Result<()> {
        self.lent().wait()?;
        // SAFETY: the view is its home's memory, is exclusive and is as long as `values`, and its
        // other users have ended.
        unsafe {
            match self.0.home {
                Some(home) => home.shared.pipeline.upload(values, self.0.start)?,
                None => self
                    .0
                    .start
                    .for_kernel::<U>()
                    .copy_from_nonoverlapping(values.as_ptr(), values.len()),
            }
        }
        Ok(())
    }
}

impl<'a, T: Plain> From<&'a mut DeviceViewMut<'_, T>> for DeviceViewMut<'a, T> {
    fn from(view: &'a mut DeviceViewMut<'_, T>) -> Self {
        Self(view.0)
    }
}

impl<T: Plain> fmt::Debug for DeviceView<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "[{}; {}] on {}",
            name_of::<T>(),
            self.len,
            SharedGpu::name(self.home.map(|home| home.shared))
        )
    }
}

impl<T: Plain> fmt::Debug for DeviceViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cold]
fn out_of_range(start: u128, end: u128, len: usize) -> Error {
    Error::new(
        ErrorKind::OutOfRange,
        format!("the range {start}..{end} is not within {len} elements"),
    )
}
