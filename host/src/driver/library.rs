//! Finds the driver's library, and the functions in it.

use crate::error::{Error, ErrorKind, Result};
use libloading::Library;
use std::ffi::c_void;
use std::fmt::Display;
use std::sync::{LazyLock, OnceLock};
use vecadd_platform::library::{DRIVER, file_holding, load, stub_first_on_path};
use vecadd_platform::{LoadFailure, advice};

/// Never unloaded, so function pointers into it stay good.
static LIBRARY: LazyLock<Result<Library>> = LazyLock::new(|| {
    // SAFETY: the library of this name is NVIDIA's driver, whose initialisers are sound.
    unsafe { load(DRIVER) }.map_err(explain_load_failure)
});

fn explain_load_failure(failure: LoadFailure) -> Error {
    match failure {
        LoadFailure::Absent => {
            let absence = format!("there is no NVIDIA driver: {DRIVER} was not found");
            let error = match stub_first_on_path() {
                Some(stub) => stub_error(stub.display()).note(absence),
                None => Error::new(ErrorKind::NoDriver, absence),
            };
            error
                .note(
                    "install NVIDIA's driver, version 520 or newer; the CUDA toolkit is not needed",
                )
                .note(advice::DRIVER_IS_ABSENT)
        }
        LoadFailure::Damaged(reason) => {
            let message = format!("the NVIDIA driver's library cannot be loaded: {reason}");
            Error::new(ErrorKind::BrokenDriver, message).note(advice::DRIVER_IS_DAMAGED)
        }
    }
}

pub fn stub_error(path: impl Display) -> Error {
    let message = format!("{path} is the CUDA toolkit's stub library, not a driver");
    Error::new(ErrorKind::StubDriver, message)
        .note("it is only for linking: take its folder off LD_LIBRARY_PATH and out of ld.so.conf")
}

/// A function of the driver's, which is looked up at its first use.
pub struct Function {
    name: &'static str,
    address: OnceLock<usize>,
}

impl Function {
    pub const fn named(name: &'static str) -> Self {
        Self { name, address: OnceLock::new() }
    }

    /// Null if the driver lacks it.
    #[inline]
    pub fn address(&self) -> *mut c_void {
        *self.address.get_or_init(|| address_of(self.name).map_or(0, |it| it as usize)) as _
    }
}

fn address_of(name: &str) -> Option<*mut c_void> {
    // SAFETY: any symbol can be seen as an untyped address.
    unsafe { LIBRARY.as_ref().ok()?.get(name.as_bytes()) }.ok().map(|symbol| *symbol)
}

/// The file that was loaded.
pub fn path() -> String {
    address_of("cuInit")
        .and_then(|address| file_holding(address.addr()))
        .unwrap_or_else(|| DRIVER.into())
}

/// Checks that the library loads, and has these functions.
pub fn require(functions: &[&str]) -> Result<()> {
    LIBRARY.as_ref().map_err(Error::clone)?;
    let Some(missing) = functions.iter().find(|name| address_of(name).is_none()) else {
        return Ok(());
    };
    let message = format!("the driver's library {} has no function {missing}", path());
    Err(Error::new(ErrorKind::BrokenDriver, message).note(advice::DRIVER_IS_DAMAGED))
}
