//! The block that this CPU thread is running, as the code of its kernel sees it.

use super::shared_memory::SharedMemory;
use core::cell::{Cell, RefCell};
use core::panic::Location;
use core::ptr::null;
use corosensei::Yielder;
use std::format;
use std::string::String;

/// Why a kernel's thread has stopped before its end.
pub enum Stop {
    AtBarrier(&'static Location<'static>),
    Failed(String),
}

pub struct Block {
    /// The running thread's place in the block.
    pub thread: Cell<[u32; 3]>,
    /// The way out of the running thread's coroutine.
    pub exit: Cell<*const Yielder<(), Stop>>,
    pub shared: RefCell<SharedMemory>,
}

std::thread_local!(static RUNNING: Cell<*const Block> = const { Cell::new(null()) });

impl Block {
    pub fn new(size: [u32; 3]) -> Self {
        let shared = RefCell::new(SharedMemory::new(size));
        Self { thread: Cell::new([0; 3]), exit: Cell::new(null()), shared }
    }

    /// Makes this the running block while `resume` runs.
    ///
    /// # Safety
    /// `resume` does not unwind. It resumes the coroutine of `exit`, or a new one that sets `exit`
    /// before it runs a kernel.
    pub unsafe fn enter<R>(&self, resume: impl FnOnce() -> R) -> R {
        let outer = RUNNING.with(|running| running.replace(self));
        let result = resume();
        RUNNING.with(|running| running.set(outer));
        result
    }
}

#[track_caller]
fn with_running<R>(work: impl FnOnce(&Block) -> R) -> R {
    // SAFETY: the pointer is null, or `enter` has borrowed its block until this code stops.
    work(unsafe { RUNNING.with(Cell::get).as_ref() }.expect("this works only in a launched kernel"))
}

#[track_caller]
fn stop(reason: Stop) {
    // SAFETY: `enter` was promised that `exit` is that of the coroutine that is running.
    with_running(|block| unsafe { &*block.exit.get() }.suspend(reason));
}

#[track_caller]
pub fn wait_at_barrier() {
    stop(Stop::AtBarrier(Location::caller()));
}

/// Ends the launch. It does not panic, since that would print.
#[track_caller]
fn fail(what: &str) -> ! {
    stop(Stop::Failed(format!("{what}, at {}", Location::caller())));
    unreachable!("a thread that has failed is never resumed")
}

#[cold]
#[track_caller]
pub fn fail_outside_array(index: usize, len: usize) -> ! {
    fail(&format!("used index {index}, which is outside an array of {len}"))
}

/// Lends the block's shared memory and the thread's place. An `Err` says what the thread did wrong.
#[track_caller]
pub fn use_shared<R>(access: impl FnOnce(&mut SharedMemory, [u32; 3]) -> Result<R, String>) -> R {
    match with_running(|block| access(&mut block.shared.borrow_mut(), block.thread.get())) {
        Ok(result) => result,
        Err(mistake) => fail(&mistake),
    }
}
