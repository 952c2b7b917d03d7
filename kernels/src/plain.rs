//! The add, as plain as cuda_std allows. host/src/plain.rs launches it.
// The back end passes a slice as a pointer and a length.
#![allow(improper_ctypes_definitions)]

use cuda_std::{kernel, thread};

/// `sum` has room for as many elements as `a` has. It is a pointer because all threads write to it.
#[kernel]
pub unsafe fn plain_add(a: &[f32], b: &[f32], sum: *mut f32) {
    let i = thread::index_1d() as usize;
    if i < a.len() {
        // SAFETY: `i` is in bounds, and no other thread has it.
        unsafe { *sum.add(i) = a[i] + b[i] };
    }
}
