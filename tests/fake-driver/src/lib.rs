//! A fake CUDA driver, for the tests alone.
//!
//! It finds each kernel's declaration by name, and runs that on the CPU. Queued work is deferred
//! until it is waited for, so a missing wait gives a wrong result. It checks contexts, pointers,
//! ranges and arguments, and records each breach as a violation. Its clock is virtual: work takes
//! its bytes divided by a configured bandwidth.
//!
//! A process configures it with JSON in `FAKE_CUDA`, or through [`fake_configure`]. If
//! `FAKE_CUDA_LOG` names a file, each process appends its [`fake_report`] to it on exit.
#![allow(non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]

mod api;
mod codes;
mod config;
mod graphs;
mod header;
mod kernel;
mod ptx;
mod result_cache;
mod state;
mod streams;

use state::State;
use std::ffi::{CStr, CString, c_char};
use std::io::Write;

/// Replaces the configuration, and resets the counts and any sticky fault. Resources stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fake_configure(json: *const c_char) {
    // SAFETY: the tests pass a C string.
    State::lock().configure(unsafe { CStr::from_ptr(json) }.to_str().unwrap());
}

/// JSON with the calls made, the violations, the live resources and the peak of memory.
#[unsafe(no_mangle)]
pub extern "C" fn fake_report() -> *const c_char {
    CString::new(State::lock().report()).unwrap().into_raw()
}

/// An instruction of this entry that may touch memory before `griddepcontrol.wait`, or "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fake_access_before_wait(
    ptx: *const c_char,
    name: *const c_char,
) -> *const c_char {
    // SAFETY: the tests pass C strings.
    let [ptx, name] = [ptx, name].map(|text| unsafe { CStr::from_ptr(text) }.to_str().unwrap());
    CString::new(ptx::access_before_wait(&ptx::entries(ptx)[name]).unwrap_or_default())
        .unwrap()
        .into_raw()
}

#[cfg(windows)]
#[unsafe(no_mangle)]
extern "system" fn DllMain(_module: usize, reason: u32, _reserved: usize) -> i32 {
    const PROCESS_DETACH: u32 = 0;
    if reason == PROCESS_DETACH {
        append_report();
    }
    1
}

#[cfg(unix)]
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = append_report;

extern "C" fn append_report() {
    if let Some(path) = std::env::var_os("FAKE_CUDA_LOG") {
        let mut log = std::fs::File::options().create(true).append(true).open(path).unwrap();
        log.write_all((State::lock().report() + "\n").as_bytes()).unwrap();
    }
    if State::lock().config.crashes_on_exit {
        std::process::abort();
    }
}
