//! Finds the driver's library, and the functions in it.

use crate::error::{Error, ErrorKind, Result};
use libloading::Library;
use std::ffi::{CStr, c_void};
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::LazyLock;

const NAME: &str = "libcuda.so.1";

/// Never unloaded, so function pointers into it stay good.
static LIBRARY: LazyLock<Result<Library>> = LazyLock::new(|| {
    // SAFETY: the library of this name is NVIDIA's driver, whose initialisers are sound.
    unsafe { Library::new(NAME) }.map_err(|error| explain_load_failure(&error.to_string()))
});

fn explain_load_failure(reason: &str) -> Error {
    if reason.starts_with(NAME) && reason.contains("cannot open shared object file") {
        let absence = format!("there is no NVIDIA driver: {NAME} was not found");
        let error = match stub_first_on_path() {
            Some(stub) => stub_error(stub.display()).note(absence),
            None => Error::new(ErrorKind::NoDriver, absence),
        };
        error
            .note("install NVIDIA's driver, version 520 or newer; the CUDA toolkit is not needed")
            .note("in a container, pass the GPU in: docker run --gpus all, or a limit of nvidia.com/gpu in Kubernetes")
    } else {
        let message = format!("the NVIDIA driver's library cannot be loaded: {reason}");
        Error::new(ErrorKind::BrokenDriver, message)
            .note("reinstall the driver, or take the damaged copy off LD_LIBRARY_PATH")
    }
}

pub fn stub_error(path: impl Display) -> Error {
    let message = format!("{path} is the CUDA toolkit's stub library, not a driver");
    Error::new(ErrorKind::StubDriver, message)
        .note("it is only for linking: take its folder off LD_LIBRARY_PATH and out of ld.so.conf")
}

/// The toolkit's stub, if it comes before any driver on `LD_LIBRARY_PATH`.
///
/// As shipped it is named `libcuda.so`, so we pass it by; programs that load that name do not.
pub fn stub_first_on_path() -> Option<PathBuf> {
    let folders = std::env::var_os("LD_LIBRARY_PATH")?;
    let first = std::env::split_paths(&folders)
        .flat_map(|folder| [folder.join(NAME), folder.join("libcuda.so")])
        .find(|library| library.exists())?;
    first.ends_with("stubs/libcuda.so").then_some(first)
}

/// # Safety
/// `T` is a pointer of the symbol's type.
pub unsafe fn symbol<T: Copy>(name: &str) -> Option<T> {
    // SAFETY: the caller guarantees that `T` is the symbol's type.
    unsafe { LIBRARY.as_ref().ok()?.get::<T>(name.as_bytes()) }.ok().map(|symbol| *symbol)
}

fn address_of(name: &str) -> Option<*mut c_void> {
    // SAFETY: any symbol can be seen as an untyped address.
    unsafe { symbol(name) }
}

/// The file that was loaded.
pub fn path() -> String {
    let found = address_of("cuInit").and_then(|address| {
        // SAFETY: zeros are a valid `Dl_info`, and on success it names a file that stays loaded.
        unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null())
                .then(|| CStr::from_ptr(info.dli_fname).to_string_lossy().into_owned())
        }
    });
    found.unwrap_or_else(|| NAME.into())
}

/// Checks that the library loads, and has these functions.
pub fn require(functions: &[&str]) -> Result<()> {
    LIBRARY.as_ref().map_err(Error::clone)?;
    let Some(missing) = functions.iter().find(|name| address_of(name).is_none()) else {
        return Ok(());
    };
    let message = format!("the driver's library {} has no function {missing}", path());
    Err(Error::new(ErrorKind::BrokenDriver, message).note(
        "it is not a whole NVIDIA driver: reinstall it, or take this copy off LD_LIBRARY_PATH",
    ))
}
