//! A share in a GPU's primary context, the one that the CUDA runtime uses too.

use super::codes::{self, NOT_INITIALIZED, NOT_READY, OUT_OF_MEMORY};
use super::diagnosis::During;
use super::forwarding::through_cust;
use super::header::*;
use super::info::{GpuInfo, find, gpu_info};
use super::ownership::{belongs_to_parent, require_same_process};
use super::result::{CallResult, FailedCall, call, check, raw};
use super::start::start;
use crate::base::DevicePointer;
use crate::error::{Error, ErrorKind, Result};
use cust::context::ContextHandle;
use cust::context::legacy::{ContextStack, CurrentContext};
use cust::error::CudaResult;
use std::ffi::c_void;
use std::fmt::Display;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

/// How often work is asked whether it has ended, after the driver has refused to wait for it.
const POLLING_INTERVAL: Duration = Duration::from_micros(100);

#[derive(Debug)]
pub struct Context {
    inner: ManuallyDrop<cust::context::Context>,
    pub(super) device: cust::device::Device,
    pub info: GpuInfo,
    /// The newest CUDA that the driver supports, as major and minor.
    pub cuda_version: (u32, u32),
}

impl Context {
    pub fn retain(ordinal: usize) -> Result<Arc<Self>> {
        let (cuda_version, device, info) = (start()?, find(ordinal)?, gpu_info(ordinal)?);
        match through_cust(|| retain_leaving_current(device)).0.map(ManuallyDrop::new) {
            Ok(inner) => Ok(Arc::new(Self { inner, device, info, cuda_version })),
            Err(failure) if failure.code == OUT_OF_MEMORY => {
                let message = format!("{info} has too little free memory even for a context");
                let error = Error::new(ErrorKind::GpuBusy, message);
                Err(failure.attach_to(error.note("nvidia-smi shows what is using it")))
            }
            Err(failure) => Err(failure.during(&format_args!("opening {info}"))),
        }
    }

    pub(super) fn raw(&self) -> *mut c_void {
        self.inner.as_raw().cast()
    }

    /// A program that also uses the CUDA runtime has this context current already.
    #[inline]
    fn as_current<T>(&self, calls: impl FnOnce() -> CallResult<T>) -> CallResult<T> {
        match call(CurrentContext::get_current) {
            Ok(current) if current.get_inner() == self.inner.as_raw() => calls(),
            _ => call(|| ContextStack::push(&*self.inner)).and_then(|()| then_pop(calls)),
        }
    }

    /// Runs `calls` with this context current, and leaves the thread as it found it.
    pub(super) fn enter<T>(&self, calls: impl FnOnce() -> CallResult<T>) -> CallResult<T> {
        let (mut calls, mut value) = (Some(calls), None);
        self.enter_once(&mut || {
            calls.take().map_or(Ok(()), |calls| calls().map(|it| value = Some(it)))
        })?;
        Ok(value.expect("the calls were made"))
    }

    /// Not generic, or it would be compiled again for each of the driver's calls.
    fn enter_once(&self, calls: &mut dyn FnMut() -> CallResult<()>) -> CallResult<()> {
        if belongs_to_parent() {
            check("the driver, after a fork,", NOT_INITIALIZED)?;
        }
        self.as_current(|| beside_captures(calls))
    }

    /// As [`enter`](Self::enter), with a failure explained as happening while `doing`.
    pub(super) fn run<T>(
        &self,
        doing: impl Display,
        calls: impl FnOnce() -> CallResult<T>,
    ) -> Result<T> {
        self.enter(calls).during(format_args!("{doing} on {}", self.info))
    }

    /// As [`run`](Self::run), in fewer calls, since every add pays for them. No capture forbids a launch.
    #[inline]
    pub(super) fn run_launch(&self, launch: impl FnOnce() -> CallResult<()>) -> Result<()> {
        require_same_process()?;
        self.as_current(launch).during(format_args!("launching a kernel on {}", self.info))
    }

    /// Waits for some work with the call `block`. Even if this fails, that work is over: it has
    /// ended, or the context is dead.
    ///
    /// A failed wait says nothing about the work, and waiting for the whole context would ruin
    /// other code's graph captures. So the work is then polled with `query`, for as long as it takes.
    pub(super) fn wait(
        &self,
        block: impl Fn() -> CallResult<()>,
        query: impl Fn() -> CallResult<()>,
    ) -> Result<()> {
        require_same_process()?;
        let waited = self.run("waiting for work", &block);
        let mut is_over = waited.is_ok();
        while !is_over {
            is_over = match self.enter(&query) {
                Ok(()) => true,
                Err(running) if running.code == NOT_READY => false,
                Err(refusal) => self.is_dead(refusal) || self.enter(&block).is_ok(),
            };
            if !is_over {
                std::thread::sleep(POLLING_INTERVAL);
            }
        }
        waited
    }

    /// A dead context fails every call in the same way, which also tells it by codes that are new.
    fn is_dead(&self, failure: FailedCall) -> bool {
        let fails_alike = || self.ask_free_memory().is_err_and(|other| other.code == failure.code);
        codes::is_fatal(failure.code) || (!codes::is_about_a_capture(failure.code) && fails_alike())
    }

    fn ask_free_memory(&self) -> CallResult<usize> {
        self.enter(|| Ok(call(cust::memory::mem_get_info)?.0))
    }

    /// For an integrated GPU it is the host's figure. The driver's counts cached files as used, and
    /// knows of no container's limit.
    pub fn free_memory(&self) -> Result<usize> {
        let free = self
            .ask_free_memory()
            .during(format_args!("measuring free memory on {}", self.info))?;
        let on_host = self.info.is_integrated.then(vecadd_platform::memory::available).flatten();
        Ok(on_host.map_or(free, |bytes| bytes.min(self.info.total_memory as u128) as usize))
    }

    /// Gives every line of the L2 cache the normal priority again, where the GPU allows that.
    pub fn reset_cache_priorities(&self) {
        // SAFETY: the call takes no arguments, and changes no memory.
        let _not_supported_here = self.enter(|| unsafe { raw!(cuCtxResetPersistingL2Cache()) });
    }

    /// Whether `address` is in this GPU's own memory, and this context can use it.
    pub fn owns(&self, address: DevicePointer) -> Result<bool> {
        require_same_process()?;
        let mut asked = [
            CU_POINTER_ATTRIBUTE_CONTEXT,
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        ];
        let (mut context, mut memory_type, mut ordinal) = (0usize, 0u32, 0i32);
        let mut answers: [*mut c_void; 3] =
            [(&raw mut context).cast(), (&raw mut memory_type).cast(), (&raw mut ordinal).cast()];
        // SAFETY: each answer has its attribute's type. The call needs no current context, and takes
        // any address.
        unsafe {
            raw!(cuPointerGetAttributes(
                3,
                asked.as_mut_ptr().cast(),
                answers.as_mut_ptr().cast(),
                address.0
            ))
        }
        .during(format_args!("finding a pointer's GPU on {}", self.info))?;
        // Memory from a pool belongs to the GPU, and to no context.
        Ok((memory_type, ordinal) == (CU_MEMORYTYPE_DEVICE, self.info.ordinal as i32)
            && [0, self.raw().addr()].contains(&context))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if !belongs_to_parent() {
            // SAFETY: `inner` is not used again.
            through_cust(|| unsafe { ManuallyDrop::drop(&mut self.inner) });
        }
    }
}

/// Runs `calls` in the context that has just been pushed, and leaves it.
pub(super) fn then_pop<T>(calls: impl FnOnce() -> CallResult<T>) -> CallResult<T> {
    let result = calls();
    let left = call(ContextStack::pop);
    result.and_then(|value| left.map(|_| value))
}

/// While any thread captures a graph, the driver by default fails every other thread's waits and
/// allocations, and with them the capture. Ours touch no captured stream, and this tells it so.
fn beside_captures<T>(calls: impl FnOnce() -> CallResult<T>) -> CallResult<T> {
    let mut mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    // SAFETY: `mode` holds a capture mode, and has room for the one that it is exchanged for.
    let mut exchange =
        || unsafe { raw!(cuThreadExchangeStreamCaptureMode((&raw mut mode).cast())) };
    exchange()?;
    let result = calls();
    let restored = exchange();
    result.and_then(|value| restored.map(|()| value))
}

/// cust makes a context current as it retains it, which would displace the caller's.
fn retain_leaving_current(device: cust::device::Device) -> CallResult<cust::context::Context> {
    let previous = call(CurrentContext::get_current)?;
    let context = call(|| cust::context::Context::new(device))?;
    call(|| CurrentContext::set_current(&previous)).map(|()| context)
}

/// A resource that keeps its context alive, and is dropped inside it.
#[derive(Debug)]
pub struct Owned<T> {
    resource: ManuallyDrop<T>,
    pub context: Arc<Context>,
}

impl<T> Owned<T> {
    /// Makes it with plain cust calls, whose failure is explained as happening while `doing`.
    pub fn by_cust(
        context: &Arc<Context>,
        doing: &str,
        create: impl FnOnce() -> CudaResult<T>,
    ) -> Result<Self> {
        Self::create(context, || call(create)).during(format_args!("{doing} on {}", context.info))
    }

    /// Makes plain cust calls on it.
    pub fn with<R>(&self, doing: &str, calls: impl FnOnce(&T) -> CudaResult<R>) -> Result<R> {
        self.context.run(doing, || call(|| calls(self)))
    }

    pub(super) fn create(
        context: &Arc<Context>,
        create: impl FnOnce() -> CallResult<T>,
    ) -> CallResult<Self> {
        context.enter(|| {
            let resource = ManuallyDrop::new(create()?);
            Ok(Self { resource, context: Arc::clone(context) })
        })
    }
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.resource
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if belongs_to_parent() {
            return;
        }
        // SAFETY: the resource is not used again.
        let mut resource = Some(unsafe { ManuallyDrop::take(&mut self.resource) });
        through_cust(|| {
            let _ = self.context.enter(|| {
                resource = None;
                Ok(())
            });
            // If the context could not be entered, this may yet free it.
            resource = None;
        });
    }
}
