//! NVIDIA's shared libraries.

use crate::kinds::LoadFailure;
use libloading::Library;
use libloading::os::windows::{self as system, LOAD_LIBRARY_SEARCH_SYSTEM32};
use std::error::Error;
use std::io;
use std::path::PathBuf;
use std::ptr::null_mut;
use windows_sys::Win32::Foundation::ERROR_MOD_NOT_FOUND;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleFileNameW, GetModuleHandleExW,
};

/// The CUDA driver.
pub const DRIVER: &str = "nvcuda.dll";
/// NVIDIA's management library.
pub const NVML: &str = "nvml.dll";

/// Loads a library from the system folder. A file of that name beside the program, in the current
/// folder or on `PATH` could be anyone's.
///
/// # Safety
/// Its initialisers are sound.
pub unsafe fn load(name: &str) -> Result<Library, LoadFailure> {
    // SAFETY: the caller answers for the initialisers.
    let loaded = unsafe { system::Library::load_with_flags(name, LOAD_LIBRARY_SEARCH_SYSTEM32) };
    loaded.map(Library::from).map_err(|error| {
        match error.source().and_then(|cause| cause.downcast_ref::<io::Error>()) {
            Some(cause) if cause.raw_os_error() == Some(ERROR_MOD_NOT_FOUND as i32) => {
                LoadFailure::Absent
            }
            Some(cause) => LoadFailure::Damaged(format!("{name}: {cause}")),
            None => LoadFailure::Damaged(format!("{name}: {error}")),
        }
    })
}

/// The file of the loaded library that has this address in it.
pub fn file_holding(address: usize) -> Option<String> {
    let flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let (mut module, mut name) = (null_mut(), [0; 1024]);
    // SAFETY: the address is only looked up, and `name` has the length that the call is told.
    let len = unsafe {
        (GetModuleHandleExW(flags, address as *const u16, &mut module) != 0)
            .then(|| GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32))
    }?;
    (len > 0).then(|| String::from_utf16_lossy(&name[..len as usize]))
}

/// The toolkit has no stub here.
pub fn stub_first_on_path() -> Option<PathBuf> {
    None
}

/// Does nothing, since a library here names the file that each of its imports comes from.
#[macro_export]
macro_rules! hide_symbol {
    ($name:ident) => {};
}
