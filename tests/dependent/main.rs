//! Starts the driver in three ways, and prints the code that each sees. scripts/test-dependent runs it.

use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn cuInit(flags: u32) -> u32;
    fn dlopen(name: *const c_char, flags: i32) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<extern "C" fn(u32) -> u32>;
}

fn main() {
    const RTLD_NOW_AND_GLOBAL: i32 = 0x102;
    let ours = vecadd::gpu_count().unwrap_err();
    // SAFETY: these are the functions' signatures. A null handle searches the program first, as
    // the loader does for any other shared library.
    let (linked, loaded) = unsafe {
        dlopen(c"libcuda.so.1".as_ptr(), RTLD_NOW_AND_GLOBAL);
        (cuInit(0), dlsym(std::ptr::null_mut(), c"cuInit".as_ptr()).unwrap()(0))
    };
    println!(
        "vecadd: {:?} {}; linked: {linked}; loaded: {loaded}",
        ours.kind(),
        ours.cuda_code().unwrap()
    );
}
