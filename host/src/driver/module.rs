//! Loaded PTX, its kernels, and their launch.

use super::codes::{
    INVALID_IMAGE, INVALID_PTX, NO_BINARY_FOR_GPU, NOT_FOUND, UNSUPPORTED_PTX_VERSION,
};
use super::context::{Context, Owned};
use super::header::*;
use super::info::text_before_nul;
use super::result::{CallResult, FailedCall, call, raw};
use super::stream::Stream;
use crate::base::{CHECK_THE_PTX, Error, ErrorKind, Result};
use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::Arc;
use vecadd_device::Geometry;

#[derive(Debug)]
pub struct Module(Owned<cust::module::Module>);

impl Module {
    /// Has the driver compile `ptx` for the context's GPU.
    pub fn load(context: &Arc<Context>, ptx: &str) -> Result<Arc<Self>> {
        let text = CString::new(ptx.trim_end_matches('\0')).map_err(|_| {
            Error::new(ErrorKind::InvalidPtx, "the PTX has a NUL byte in it")
                .note("give PTX text, not a cubin or a fatbin")
        })?;
        let load = || call(|| cust::module::Module::from_ptx_cstr(&text, &[]));
        match Owned::create(context, load) {
            Ok(module) => Ok(Arc::new(Self(module))),
            Err(failure) => Err(explain_refusal(context, ptx, &text, failure)),
        }
    }

    /// The kernel of this name, if there is one.
    pub fn function(self: &Arc<Self>, name: &str) -> Result<Option<Function>> {
        use cust::function::Function as Borrowed;
        let find = || match call(|| self.0.get_function(name)) {
            Err(failure) if failure.code == NOT_FOUND => Ok(None),
            found => found.map(|function| {
                // SAFETY: it borrows the module, which `_module` keeps alive as long as it lives.
                let inner =
                    unsafe { std::mem::transmute::<Borrowed<'_>, Borrowed<'static>>(function) };
                Some(Function { inner, _module: Arc::clone(self) })
            }),
        };
        self.0.context.run("loading the kernels", find)
    }
}

fn explain_refusal(context: &Context, ptx: &str, text: &CStr, failure: FailedCall) -> Error {
    let gpu = &context.info;
    let (major, minor) = gpu.compute_capability;
    let error = match (failure.code, target_of(ptx)) {
        (NO_BINARY_FOR_GPU | INVALID_PTX, Some(target)) if target > major * 10 + minor => {
            let needed = format!("{}.{}", target / 10, target % 10);
            let message =
                format!("{gpu} has compute capability {major}.{minor}, and the PTX needs {needed}");
            let error = Error::new(ErrorKind::GpuTooOld, message);
            failure.attach_to(
                error.note("use a newer GPU, or compile the kernels for an older target"),
            )
        }
        (INVALID_IMAGE | NO_BINARY_FOR_GPU | INVALID_PTX, _) => {
            let error =
                Error::new(ErrorKind::InvalidPtx, format!("the PTX does not compile for {gpu}"));
            failure.attach_to(error.note(CHECK_THE_PTX))
        }
        (UNSUPPORTED_PTX_VERSION, _) => failure.during("loading the kernels"),
        _ => return failure.during(format_args!("loading the kernels on {gpu}")),
    };
    match context.enter(|| Ok(compiler_log(text))) {
        Ok(log) if !log.is_empty() => error.note(format!("JIT log: {log}")),
        _ => error,
    }
}

/// The 52 of `.target sm_52`.
fn target_of(ptx: &str) -> Option<u32> {
    let target = ptx.lines().find_map(|line| line.trim().strip_prefix(".target"))?;
    let digits = target.trim().strip_prefix("sm_")?;
    digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// cust has no way to ask for the log, so the PTX is loaded again for it.
fn compiler_log(ptx: &CStr) -> String {
    let mut log = [0u8; 4096];
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr() as usize, log.len()];
    let mut module: *mut c_void = ptr::null_mut();
    let (image, out) = (ptx.as_ptr().cast_mut().cast(), (&raw mut module).cast());
    // SAFETY: two options with two values, which describe `log`; the image ends in a NUL.
    unsafe {
        if raw!(cuModuleLoadDataEx(
            out,
            image,
            2,
            options.as_mut_ptr().cast(),
            values.as_mut_ptr().cast()
        ))
        .is_ok()
        {
            let _ = raw!(cuModuleUnload(module));
        }
    }
    text_before_nul(&log).trim().into()
}

#[derive(Debug)]
pub struct Function {
    inner: cust::function::Function<'static>,
    _module: Arc<Module>,
}

impl Function {
    /// Queues the kernel. If `overlapped`, it may start before the one before it has ended.
    ///
    /// # Safety
    /// The arguments are those that the kernel takes, and meet its conditions until it has run.
    /// An overlapped kernel waits for the previous one before it touches memory.
    pub unsafe fn queue(
        &self,
        stream: &Stream,
        geometry: Geometry,
        arguments: &[*mut c_void],
        overlapped: bool,
    ) -> Result<()> {
        let tuple = <(u32, u32, u32)>::from;
        // SAFETY: the caller guarantees the arguments. This is cust's `launch!`, for a list of them.
        stream.context.run_launch(|| unsafe {
            if overlapped {
                return self.queue_overlapped(stream, geometry, arguments);
            }
            let (grid, block) = (tuple(geometry.grid), tuple(geometry.block));
            call(|| stream.in_cust().launch(&self.inner, grid, block, 0, arguments))
        })
    }

    /// cust predates launch attributes.
    unsafe fn queue_overlapped(
        &self,
        stream: &Stream,
        geometry: Geometry,
        arguments: &[*mut c_void],
    ) -> CallResult<()> {
        let id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        let allowed = CUlaunchAttribute { id, value: [1, 0, 0, 0, 0, 0, 0, 0] };
        let mut config = CUlaunchConfig {
            gridDimX: geometry.grid,
            blockDimX: geometry.block,
            sharedMemBytes: 0,
            hStream: stream.raw(),
            attrs: &allowed,
            numAttrs: 1,
        };
        let (config, function) = ((&raw mut config).cast(), self.inner.to_raw().cast());
        // SAFETY: the structs have the layout of `cuda.h`, and the caller guarantees the arguments.
        unsafe {
            raw!(cuLaunchKernelEx(
                config,
                function,
                arguments.as_ptr().cast_mut().cast(),
                ptr::null_mut()
            ))
        }
    }
}
