//! CUDA streams: our own, and other code's.

use super::context::{Context, Owned, then_pop};
use super::diagnosis::During;
use super::header::*;
use super::kernel::Call;
use super::ownership::require_same_process;
use super::replay::Replay;
use super::result::{CallResult, call, raw};
use crate::base::{DevicePointer, HostPointer, lock};
use crate::error::{Error, ErrorKind, Result};
use cust::error::CudaResult;
use cust::memory::{AsyncCopyDestination, DeviceCopy, DeviceSlice};
use std::ffi::c_void;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Short work has ended by then, and a longer wait is left to the driver, which may sleep.
const LONGEST_WATCH: Duration = Duration::from_micros(30);

#[derive(Debug)]
enum Handle {
    Own(Owned<cust::stream::Stream>),
    Borrowed(ManuallyDrop<cust::stream::Stream>),
}

#[derive(Debug)]
pub struct Stream {
    handle: Handle,
    pub context: Arc<Context>,
    /// The multiprocessors that its kernels may use, if it is in a green context.
    pub multiprocessor_share: Option<u32>,
    /// How many [`Replaying`]s there are. It changes only under the lock of `replay`.
    loops: AtomicUsize,
    replay: Mutex<Replay>,
}

/// cust can neither make a stream that is independent of the default one, nor take a handle.
fn wrap(handle: *mut c_void) -> cust::stream::Stream {
    // SAFETY: cust's stream has one field, this handle, and `transmute` checks that the sizes agree.
    unsafe { std::mem::transmute::<*mut c_void, cust::stream::Stream>(handle) }
}

/// A byte of host memory, which need not have been written yet.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Byte(MaybeUninit<u8>);

// SAFETY: it holds no reference, and any bits are valid.
unsafe impl DeviceCopy for Byte {}

/// cust takes a reference to this only for its address and its length, and keeps none.
fn on_host(start: HostPointer, len: usize) -> *mut [Byte] {
    ptr::slice_from_raw_parts_mut(start.cast(), len)
}

/// # Safety
/// The range is device memory for as long as the result is used.
pub(crate) unsafe fn on_device<T: DeviceCopy>(start: DevicePointer, len: usize) -> DeviceSlice<T> {
    // SAFETY: the caller guarantees the range.
    unsafe { DeviceSlice::from_raw_parts(cust::memory::DevicePointer::from_raw(start.0), len) }
}

/// `None` where the driver is too old to say, and so to have green contexts.
///
/// # Safety
/// `context` is a live context.
unsafe fn multiprocessors_of(context: *mut c_void) -> Option<u32> {
    let mut resource = CUdevResource::default();
    // SAFETY: the caller guarantees the context, and `resource` is the call's struct.
    unsafe {
        raw!(cuCtxGetDevResource(context, (&raw mut resource).cast(), CU_DEV_RESOURCE_TYPE_SM))
    }
    .ok()?;
    Some(resource.sm__smCount).filter(|&count| count > 0)
}

impl Stream {
    fn of(handle: Handle, context: &Arc<Context>, multiprocessor_share: Option<u32>) -> Self {
        Self {
            handle,
            context: Arc::clone(context),
            multiprocessor_share,
            loops: 0.into(),
            replay: Mutex::default(),
        }
    }

    /// A stream that does not wait for the default stream, which is other code's.
    ///
    /// Every few dozen streams, the driver waits for the whole GPU before it makes another.
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let create = || {
            let mut handle: *mut c_void = ptr::null_mut();
            // SAFETY: `handle` has room for a stream's.
            unsafe {
                raw!(cuStreamCreateWithPriority(
                    (&raw mut handle).cast(),
                    CU_STREAM_NON_BLOCKING,
                    0
                ))?
            };
            Ok(wrap(handle))
        };
        let doing = format_args!("creating a stream on {}", context.info);
        let handle = Handle::Own(Owned::create(context, create).during(doing)?);
        Ok(Self::of(handle, context, None))
    }

    /// The context's default stream, on which cust copies.
    #[cfg(feature = "cust")]
    pub fn default_of(context: &Arc<Context>) -> Self {
        let handle = Handle::Borrowed(ManuallyDrop::new(wrap(ptr::null_mut())));
        Self::of(handle, context, None)
    }

    /// Other code's stream. It fails if that is on another GPU.
    ///
    /// # Safety
    /// `handle` is a stream, and stays one for as long as the result is used.
    pub unsafe fn borrow(context: &Arc<Context>, handle: *mut c_void) -> Result<Self> {
        let (is_on_this_gpu, multiprocessor_share) =
            context.run("finding a stream's GPU", || {
                let mut owner: *mut c_void = ptr::null_mut();
                // SAFETY: the caller guarantees the stream, and `owner` has room for a context.
                unsafe { raw!(cuStreamGetCtx(handle, (&raw mut owner).cast()))? };
                if owner == context.raw() {
                    return Ok((true, None));
                }
                // A green context, which is a part of the primary one, has a handle of its own.
                // SAFETY: a live stream's context is live.
                let share = unsafe {
                    raw!(cuCtxPushCurrent_v2(owner)).map(|()| multiprocessors_of(owner))?
                };
                let its_device = then_pop(|| call(cust::context::CurrentContext::get_device))?;
                Ok((its_device == context.device, share))
            })?;
        if !is_on_this_gpu {
            let message = format!("the stream does not belong to {}", context.info);
            return Err(Error::new(ErrorKind::WrongGpu, message).note("open the GPU that it is on"));
        }
        let handle = Handle::Borrowed(ManuallyDrop::new(wrap(handle)));
        Ok(Self::of(handle, context, multiprocessor_share))
    }

    pub fn is_borrowed(&self) -> bool {
        matches!(self.handle, Handle::Borrowed(_))
    }

    /// Whatever is then done with it comes after all launches so far, even those that a loop was holding.
    pub(super) fn in_cust(&self) -> &cust::stream::Stream {
        // A failure is kept for the next wait, and for the loop.
        let _ = self.release_held();
        self.past_held()
    }

    fn release_held(&self) -> Result<()> {
        if self.loops.load(Ordering::Acquire) == 0 {
            return Ok(());
        }
        require_same_process()?;
        let mut replay = lock(&self.replay);
        replay.release(self.past_held());
        replay.outcome()
    }

    /// Until the result is dropped, launches that repeat go to the driver in batches. Others' work would not come after those
    /// that are held, so a borrowed stream gives `None`.
    pub fn start_replaying(&self) -> Result<Option<Replaying<'_>>> {
        require_same_process()?;
        let _replay = lock(&self.replay);
        Ok((!self.is_borrowed()).then(|| {
            self.loops.fetch_add(1, Ordering::Release);
            Replaying(self)
        }))
    }

    /// # Safety
    /// As for [`Call::queue`].
    #[inline]
    pub unsafe fn queue_kernel(&self, call: Call) -> Result<()> {
        let is_in_loop = || self.loops.load(Ordering::Acquire) > 0;
        // SAFETY: the caller guarantees the launch, and the replay is this stream's.
        unsafe {
            match is_in_loop().then(|| lock(&self.replay)).filter(|_| is_in_loop()) {
                Some(mut replay) => replay.queue(call, self.past_held(), &self.context),
                None => call.queue(self.past_held()),
            }
        }
    }

    /// Spins for a short time, and says whether something that the queued work does `has_happened` by then. That shows a
    /// little sooner than the driver's own wait returns.
    pub fn watch(&self, has_happened: impl Fn() -> bool) -> bool {
        let (is_queued, start) = (self.release_held().is_ok(), Instant::now());
        while is_queued && start.elapsed() < LONGEST_WATCH {
            if (0..256).any(|_| has_happened()) {
                return true;
            }
        }
        false
    }

    fn past_held(&self) -> &cust::stream::Stream {
        match &self.handle {
            Handle::Own(stream) => stream,
            Handle::Borrowed(stream) => stream,
        }
    }

    pub(super) fn raw(&self) -> *mut c_void {
        self.in_cust().as_inner().cast()
    }

    /// Whether its owner is recording its work into a graph, in place of running it.
    pub fn is_capturing(&self) -> Result<bool> {
        let mut status = 0u32;
        if self.is_borrowed() {
            // SAFETY: `status` has room for the answer.
            self.context.run("asking about a stream", || unsafe {
                raw!(cuStreamIsCapturing(self.raw(), (&raw mut status).cast()))
            })?;
        }
        Ok(status != 0)
    }

    /// Fails if the stream is being captured, where a wait would ruin the capture.
    pub fn require_waitable(&self) -> Result<()> {
        if !self.is_capturing()? {
            return Ok(());
        }
        let message = "this would wait for a stream that is being captured in a CUDA graph";
        Err(Error::new(ErrorKind::Capturing, message)
            .note("do it after the capture has ended, and capture only views from Queue::view of that queue"))
    }

    /// Waits for all that was queued. Even on an error, none of it is still running.
    ///
    /// A borrowed stream must have passed [`require_waitable`](Self::require_waitable).
    pub fn wait(&self) -> Result<()> {
        let block = || call(|| self.in_cust().synchronize());
        self.release_held().and(self.context.wait(block, || self.query()))
    }

    /// Whether all that was queued is known to have ended.
    pub fn is_idle(&self) -> bool {
        self.release_held().is_ok() && self.context.enter(|| self.query()).is_ok()
    }

    fn query(&self) -> CallResult<()> {
        // SAFETY: the stream is live while `self` is.
        unsafe { raw!(cuStreamQuery(self.raw())) }
    }

    /// A guard to take before queuing work on borrowed memory.
    pub fn pending(&self) -> Pending<'_> {
        Pending(self)
    }

    /// # Safety
    /// Both ranges stay valid, and `to` unshared, until the copy has run.
    pub unsafe fn queue_upload(
        &self,
        from: HostPointer,
        to: DevicePointer,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: the caller guarantees that both ranges outlive the copy.
        self.queue("uploading", bytes, || unsafe {
            on_device(to, bytes).async_copy_from(&*on_host(from, bytes), self.in_cust())
        })
    }

    /// # Safety
    /// Both ranges stay valid, and `to` unshared, until the copy has run.
    pub unsafe fn queue_download(
        &self,
        from: DevicePointer,
        to: HostPointer,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: the caller guarantees that both ranges outlive the copy.
        self.queue("downloading", bytes, || unsafe {
            on_device(from, bytes).async_copy_to(&mut *on_host(to, bytes), self.in_cust())
        })
    }

    /// # Safety
    /// Both ranges stay valid until the copy has run, and do not overlap.
    pub unsafe fn queue_copy(
        &self,
        from: DevicePointer,
        to: DevicePointer,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: the caller guarantees that both ranges outlive the copy.
        self.queue("copying", bytes, || unsafe {
            on_device::<u8>(to, bytes).async_copy_from(&on_device(from, bytes), self.in_cust())
        })
    }

    /// # Safety
    /// The range stays valid until it has been set.
    pub unsafe fn queue_setting(&self, start: DevicePointer, bytes: usize, byte: u8) -> Result<()> {
        // SAFETY: the caller guarantees that the range outlives the work.
        self.queue("filling memory", bytes, || unsafe {
            on_device::<u8>(start, bytes).set_8_async(byte, self.in_cust())
        })
    }

    /// An empty array has no address to give the driver.
    fn queue(
        &self,
        doing: &str,
        bytes: usize,
        work: impl FnOnce() -> CudaResult<()>,
    ) -> Result<()> {
        if bytes == 0 { Ok(()) } else { self.context.run(doing, || call(work)) }
    }
}

/// A loop on a stream. However it ends, it leaves no launch held.
#[must_use]
pub struct Replaying<'a>(&'a Stream);

impl Replaying<'_> {
    pub fn finish(self) -> Result<()> {
        self.0.release_held()
    }
}

impl Drop for Replaying<'_> {
    fn drop(&mut self) {
        if require_same_process().is_ok() {
            let mut replay = lock(&self.0.replay);
            replay.release(self.0.past_held());
            if self.0.loops.fetch_sub(1, Ordering::Release) == 1 {
                *replay = Replay::default();
            }
        }
    }
}

/// Waits for a stream when dropped, so that an early return or a panic cannot end a borrow that
/// queued work still uses.
#[must_use]
pub struct Pending<'a>(&'a Stream);

impl Pending<'_> {
    /// Waits, and reports the outcome.
    pub fn finish(self) -> Result<()> {
        ManuallyDrop::new(self).0.wait()
    }

    /// As [`finish`](Self::finish), for short work. The GPU sets `flag` after it, which is watched.
    ///
    /// # Safety
    /// `flag` is in pinned memory of the stream's context.
    pub unsafe fn finish_by_watching(self, flag: &mut u32) -> Result<()> {
        *flag = 0;
        // SAFETY: it is borrowed exclusively, and only the GPU writes it meanwhile.
        let (stream, flag) = (self.0, unsafe { AtomicU32::from_ptr(flag) });
        // SAFETY: the GPU can reach the flag, and has written it or failed before this returns.
        let queued = stream.context.enter(|| unsafe {
            raw!(cuStreamWriteValue32_v2(stream.raw(), flag.as_ptr() as u64, 1, 0))
        });
        if queued.is_ok() && stream.watch(|| flag.load(Ordering::Acquire) != 0) {
            std::mem::forget(self);
            return Ok(());
        }
        self.finish()
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        // Reached only with an error or a panic already on its way out.
        let _ = self.0.wait();
    }
}
