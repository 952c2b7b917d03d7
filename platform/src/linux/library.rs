//! NVIDIA's shared libraries.

use crate::kinds::LoadFailure;
use libloading::Library;
use std::ffi::{CStr, c_void};
use std::path::PathBuf;

/// The CUDA driver.
pub const DRIVER: &str = "libcuda.so.1";
/// NVIDIA's management library.
pub const NVML: &str = "libnvidia-ml.so.1";

/// Loads a library from wherever the dynamic loader finds it.
///
/// # Safety
/// Its initialisers are sound.
pub unsafe fn load(name: &str) -> Result<Library, LoadFailure> {
    // SAFETY: the caller answers for the initialisers.
    unsafe { Library::new(name) }.map_err(|error| match error.to_string() {
        reason if reason.starts_with(name) && reason.contains("cannot open shared object file") => {
            LoadFailure::Absent
        }
        reason => LoadFailure::Damaged(reason),
    })
}

/// The file of the loaded library that has this address in it.
pub fn file_holding(address: usize) -> Option<String> {
    // SAFETY: zeros are a valid `Dl_info`, the address is only looked up, and the name is copied at once.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address as *const c_void, &mut info) != 0 && !info.dli_fname.is_null())
            .then(|| CStr::from_ptr(info.dli_fname).to_string_lossy().into_owned())
    }
}

/// The toolkit's stub, if it comes before any driver on `LD_LIBRARY_PATH`.
///
/// As shipped it is named `libcuda.so`, so we pass it by; programs that load that name do not.
pub fn stub_first_on_path() -> Option<PathBuf> {
    let folders = std::env::var_os("LD_LIBRARY_PATH")?;
    let first = std::env::split_paths(&folders)
        .flat_map(|folder| [folder.join(DRIVER), folder.join("libcuda.so")])
        .find(|library| library.exists())?;
    first.ends_with("stubs/libcuda.so").then_some(first)
}

/// Keeps a name that we define from answering other libraries' calls. Rust would export it, and has no
/// stable attribute against that.
#[macro_export]
macro_rules! hide_symbol {
    ($name:ident) => {
        std::arch::global_asm!(concat!(".hidden ", stringify!($name)));
    };
}
