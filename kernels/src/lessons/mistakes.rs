//! Kernels that are wrong on purpose.

use cuda_std::kernel;
use vecadd_device::Thread;

/// Leaves out the block, so every block adds the same first elements.
#[kernel]
unsafe fn add_by_thread_alone(a: *const f64, b: *const f64, out: *mut f64, len: usize) {
    let i = Thread::current().thread_idx.x as usize;
    if i < len {
        // SAFETY: in bounds. The blocks race, which is the mistake on show, with equal values.
        unsafe { *out.add(i) = *a.add(i) + *b.add(i) }
    }
}

/// The last block's spare threads run past the end.
#[kernel]
unsafe fn add_unguarded(a: *const f64, b: *const f64, out: *mut f64, _len: usize) {
    let i = Thread::current().index();
    // SAFETY: only because the example puts a guard band after each array.
    unsafe { *out.add(i) = *a.add(i) + *b.add(i) }
}
