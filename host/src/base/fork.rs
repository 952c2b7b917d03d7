//! Notices when this process is the child of a `fork`.
//!
//! A child has its parent's memory, but none of its threads and no use of its CUDA contexts.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

static FORKS: AtomicUsize = AtomicUsize::new(0);

/// A number that differs between a process and any child that it forks after this call.
#[inline]
pub fn generation() -> usize {
    // Not a `Once`, which a fork could copy half run. Registering twice only counts in twos.
    static IS_COUNTING: AtomicBool = AtomicBool::new(false);
    extern "C" fn count_in_child() {
        FORKS.fetch_add(1, Ordering::Relaxed);
    }
    if !IS_COUNTING.load(Ordering::Acquire) {
        // SAFETY: the handler only changes an atomic, which is allowed in a forked child.
        let is_registered = unsafe { vecadd_platform::process::on_fork(count_in_child) };
        IS_COUNTING.store(is_registered, Ordering::Release);
    }
    FORKS.load(Ordering::Relaxed)
}
