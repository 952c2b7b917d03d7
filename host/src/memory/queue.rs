//! Queues: where work on device arrays waits its turn.

use super::array::DeviceArray;
use super::scratch::Scratch;
use super::shared_gpu::SharedGpu;
use super::turning::LastWalk;
use super::view::{DeviceView, DeviceViewMut, Lent};
use crate::base::DevicePointer;
use crate::driver::{Stream, Timeline, Uses};
use crate::error::{Result, same_length};
use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;
use vecadd_device::Plain;

/// A line of work on one GPU: a CUDA stream. Its work runs in order, and beside that of other
/// queues.
///
/// Every [`Gpu`](crate::Gpu) handle has one, and [`with_queue`](crate::Gpu::with_queue) gives a
/// handle on another. An array may be used on any queue of its GPU. Work that needs the result of
/// another queue waits for it on the GPU, so results are as if all ran in the order of the calls.
///
/// ```no_run
/// let gpu = vecadd::open_gpu(0)?;
/// let second = gpu.with_queue(&gpu.new_queue()?)?;
/// let ones = gpu.upload(&[1, 1])?;
/// let twos = gpu.add_arrays(&ones, &ones)?;
/// let threes = second.add_arrays(&twos, &ones)?;
/// assert_eq!(threes.download()?, [3, 3]);
/// # Ok::<(), vecadd::Error>(())
/// ```
#[derive(Clone)]
pub struct Queue {
    timeline: Arc<Timeline>,
    scratch: Arc<Scratch>,
    pub(crate) last_walk: Arc<LastWalk>,
    pub(crate) shared: Arc<SharedGpu>,
}

impl Queue {
    pub(crate) fn first(shared: Arc<SharedGpu>) -> Self {
        Self::new(Arc::clone(&shared.first_timeline), shared)
    }

    fn new(timeline: Arc<Timeline>, shared: Arc<SharedGpu>) -> Self {
        Self { timeline, scratch: Arc::default(), last_walk: Arc::default(), shared }
    }

    /// Another queue on the same GPU.
    pub(crate) fn sibling(&self) -> Result<Self> {
        Ok(self.with_stream(Stream::new(&self.shared.context)?))
    }

    /// # Safety
    /// `stream` is a stream, and stays one for as long as the queue is used.
    pub(crate) unsafe fn borrowing(&self, stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller guarantees that the stream outlives its uses.
        Ok(self.with_stream(unsafe { Stream::borrow(&self.shared.context, stream)? }))
    }

    fn with_stream(&self, stream: Stream) -> Self {
        Self::new(Timeline::new(stream), Arc::clone(&self.shared))
    }

    pub(crate) fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub(crate) fn stream(&self) -> &Stream {
        &self.timeline.stream
    }

    /// Waits for this queue's work, and reports a fault in any of it. It fails, and does no harm, on
    /// a borrowed stream that is being captured.
    pub fn synchronize(&self) -> Result<()> {
        self.timeline.wait()
    }

    /// A view of `len` elements that other CUDA code allocated, starting at the `CUdeviceptr`
    /// `start`. It fails unless that is aligned for `T` and is in this GPU's own memory.
    ///
    /// On this queue, work on the view is queued without waiting. On any other queue, it waits for
    /// this one first and has ended when its call returns. A download waits for this queue too.
    ///
    /// # Safety
    /// - They hold values of `T` when they are read. That matters only if it has a `bool` in it.
    /// - All `len` elements stay allocated until the work that uses the view has ended.
    /// - Other code's writes to them are ordered with that work: they are on this queue's stream,
    ///   or they do not run at the same time.
    pub unsafe fn view<T: Plain>(&self, start: u64, len: usize) -> Result<DeviceView<'_, T>> {
        // SAFETY: the caller guarantees that the memory is live, and is ordered on this timeline.
        unsafe { DeviceView::foreign(&self.shared, &self.timeline, DevicePointer(start), len) }
    }

    /// As [`view`](Self::view), for writing.
    ///
    /// # Safety
    /// As for `view`, and other code's reads are ordered with the work too. No other view of these
    /// elements is used while this one lives.
    pub unsafe fn view_mut<T: Plain>(
        &self,
        start: u64,
        len: usize,
    ) -> Result<DeviceViewMut<'_, T>> {
        // SAFETY: the caller guarantees what `view` needs, and that this view is the only one.
        unsafe { Ok(self.view(start, len)?.assume_exclusive()) }
    }

    /// See [`Scratch::lend`].
    #[inline]
    pub(crate) fn lend_scratch(
        &self,
        words: usize,
        work: impl FnOnce(Option<DeviceViewMut<u32>>) -> Result<()>,
    ) -> Result<()> {
        if words == 0 {
            return work(None);
        }
        let zeros = |words| {
            let mut array = DeviceArray::allocate(&self.shared, words, false, None)?;
            let view = DeviceViewMut::from(&mut array);
            // SAFETY: the range is the view, which `submit` makes outlive the work.
            self.submit(&[view.lent()], None, &mut |stream| unsafe {
                stream.queue_setting(view.as_view().start(), 4 * words, 0)
            })?;
            Ok(array)
        };
        self.scratch.lend(self.stream(), words, zeros, |view| work(Some(view)))
    }

    /// Queues a copy within the GPU.
    pub(crate) fn copy<T: Plain>(&self, from: DeviceView<T>, to: DeviceViewMut<T>) -> Result<()> {
        same_length([("the source", from.len()), ("the destination", to.len())])?;
        // SAFETY: the views have one length and do not overlap, and `submit` makes both outlive the copy.
        self.submit(&[from.lent(), to.lent()], None, &mut |stream| unsafe {
            stream.queue_copy(from.start(), to.as_view().start(), from.bytes())
        })
    }

    /// Has `work` queue something on these arrays, in order with all other uses of them.
    pub(crate) fn submit<'a>(
        &self,
        arrays: &[Lent<'a>],
        program: Option<&Uses>,
        work: &mut dyn FnMut(&Stream) -> Result<()>,
    ) -> Result<()> {
        arrays.iter().try_for_each(|array| array.require_in(Some(&self.shared)))?;
        let resources =
            arrays.iter().filter_map(|array| Some((array.home?.resource, array.access)));
        self.timeline.submit(resources, program, work)
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("ordinal", &self.shared.info().ordinal)
            .field("is_borrowed", &self.stream().is_borrowed())
            .finish_non_exhaustive()
    }
}
