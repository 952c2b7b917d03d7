//! Which process the driver belongs to. A forked child must leave it alone.

use crate::base::fork;
use crate::error::{Error, ErrorKind, Result};
use std::sync::atomic::{AtomicUsize, Ordering};

const NEVER: usize = usize::MAX;
/// The [`fork::generation`] in which the driver started.
static STARTED_IN: AtomicUsize = AtomicUsize::new(NEVER);

/// Notes that the driver has started in this process.
pub fn claim() {
    STARTED_IN.store(fork::generation(), Ordering::Relaxed);
}

/// Whether the driver was started by a process that then forked this one.
#[inline]
pub fn belongs_to_parent() -> bool {
    ![NEVER, fork::generation()].contains(&STARTED_IN.load(Ordering::Relaxed))
}

/// Fails in a forked child. Call it before taking any lock, which a lost thread may hold there.
#[inline]
pub fn require_same_process() -> Result<()> {
    if !belongs_to_parent() {
        return Ok(());
    }
    let message = "this process was forked from one that had started CUDA, so it cannot use a GPU";
    Err(Error::new(ErrorKind::Forked, message)
        .note("open the GPU only after the fork, start the child with exec, or add on the CPU"))
}
