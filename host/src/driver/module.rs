//! Loaded PTX.

use super::codes::{INVALID_IMAGE, INVALID_PTX, NO_BINARY_FOR_GPU, UNSUPPORTED_PTX_VERSION};
use super::context::{Context, Owned};
use super::header::*;
use super::info::text_before_nul;
use super::result::{FailedCall, call, raw};
use crate::error::{CHECK_THE_PTX, Error, ErrorKind, Result};
use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::Arc;

#[derive(Debug)]
pub struct Module(pub(super) Owned<cust::module::Module>);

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
        (UNSUPPORTED_PTX_VERSION, _) => failure.during(&"loading the kernels"),
        _ => return failure.during(&format_args!("loading the kernels on {gpu}")),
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
