//! Makes a driver call, and records a failure: which call, where, and with what code.

use super::codes::{STUB_LIBRARY, SUCCESS};
use super::{forwarding, functions};
use cust::error::CudaResult;
use std::ffi::{CStr, c_char};
use std::fmt;
use std::panic::Location;

pub type CallResult<T> = Result<T, FailedCall>;

#[derive(Clone, Copy, Debug)]
pub struct FailedCall {
    pub code: u32,
    call: &'static str,
    location: &'static Location<'static>,
}

/// Makes driver calls through cust.
#[track_caller]
pub fn call<T>(through_cust: impl FnOnce() -> CudaResult<T>) -> CallResult<T> {
    let location = Location::caller();
    let (result, failure) = forwarding::through_cust(through_cust);
    result.map_err(|error| {
        let (call, code) = failure.unwrap_or(("cust", error as u32));
        FailedCall { code, call, location }
    })
}

/// Checks the code of a call that cust does not offer.
#[track_caller]
pub fn check(call: &'static str, code: u32) -> CallResult<()> {
    let location = Location::caller();
    if code == SUCCESS { Ok(()) } else { Err(FailedCall { code, call, location }) }
}

/// `raw!(cuFunction(arguments))` makes a call that cust does not offer. It is `unsafe`.
macro_rules! raw {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::result::check(stringify!($name), $crate::driver::functions::$name($($argument),*))
    };
}
pub(super) use raw;

impl FailedCall {
    fn name(&self) -> Option<String> {
        // The stub answers every call with this code, cuGetErrorName too.
        if self.code == STUB_LIBRARY {
            return Some("CUDA_ERROR_STUB_LIBRARY".into());
        }
        let mut name: *const c_char = std::ptr::null();
        // SAFETY: on success the driver stores a pointer to a static string.
        unsafe {
            let is_known = functions::cuGetErrorName(self.code, (&raw mut name).cast()) == 0;
            (is_known && !name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into())
        }
    }
}

impl fmt::Display for FailedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, call, location } = self;
        let name = self.name().unwrap_or_else(|| "a code with no known name".into());
        write!(f, "{call} returned {code} ({name}) at {}:{}", location.file(), location.line())
    }
}
