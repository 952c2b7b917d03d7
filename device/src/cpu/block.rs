//! The block that this CPU thread is running, as the code of its kernel sees it.

use super::shared_memory::SharedMemory;
use crate::geometry::Geometry;
use crate::plain::{zero, Plain};
use core::cell::{Cell, RefCell};
use core::fmt::Display;
use core::panic::Location;
use core::ptr::null;
use corosensei::Yielder;
use std::boxed::Box;
use std::string::String;
use std::vec::Vec;
use std::{format, thread, vec};

pub const WARP: usize = 32;

/// A call at which a thread waits for others.
#[derive(Clone, Copy, PartialEq)]
pub struct Meeting {
    /// As a message names it.
    pub kind: &'static str,
    pub call: &'static Location<'static>,
}

pub const BARRIER: &str = "barrier";

/// Why a kernel's thread has stopped before its end.
pub enum Stop {
    At(Meeting),
    /// It has failed, and cannot unwind.
    Stuck,
}

/// The addresses of a launch's arrays. Their tickets are consecutive, and no other launch's are the same.
#[derive(Default)]
pub struct Tickets {
    pub first: usize,
    pub addresses: Vec<usize>,
}

pub struct Block {
    /// The running thread's number in the block.
    pub thread: Cell<usize>,
    /// The way out of the running thread's coroutine.
    pub exit: Cell<*const Yielder<(), Stop>>,
    /// The lowest address of that coroutine's stack, and the one past its end.
    pub stack: Cell<(usize, usize)>,
    pub shared: RefCell<SharedMemory>,
    /// What each thread has brought to its warp's meeting.
    pub brought: RefCell<Vec<u32>>,
    /// What the lanes of the running warp had brought when they all met.
    pub exchanged: RefCell<Vec<u32>>,
    /// The launch's first mistake, and the thread that made it.
    pub mistake: RefCell<Option<(usize, String)>>,
    tickets: Tickets,
    /// Whether a destructor made the launch, during a panic.
    began_in_panic: bool,
}

std::thread_local!(static RUNNING: Cell<*const Block> = const { Cell::new(null()) });

impl Block {
    pub fn new(geometry: Geometry, tickets: Tickets) -> Self {
        Self {
            thread: Cell::new(0),
            exit: Cell::new(null()),
            stack: Cell::default(),
            shared: RefCell::new(SharedMemory::new(geometry)),
            brought: RefCell::new(vec![0; geometry.block.iter().product::<u32>() as usize]),
            exchanged: RefCell::default(),
            mistake: RefCell::default(),
            tickets,
            began_in_panic: thread::panicking(),
        }
    }

    /// Makes this the running block while `resume` runs.
    ///
    /// # Safety
    /// `resume` does not unwind. It resumes the coroutine of `exit` and `stack`, or a new one that sets `exit`
    /// before it runs a kernel.
    pub unsafe fn enter<R>(&self, resume: impl FnOnce() -> R) -> R {
        let outer = RUNNING.with(|running| running.replace(self));
        let result = resume();
        RUNNING.with(|running| running.set(outer));
        result
    }

    pub fn note_mistake(&self, thread: usize, what: String) {
        self.mistake.borrow_mut().get_or_insert((thread, what));
    }

    fn stop(&self, reason: Stop) {
        // SAFETY: `enter` was promised that `exit` is that of the coroutine that is running.
        unsafe { &*self.exit.get() }.suspend(reason);
    }

    /// Ends the running thread, and runs its destructors. It does not panic, since that would print.
    fn end_thread(&self) -> ! {
        if cfg!(panic = "unwind") && !thread::panicking() {
            std::panic::resume_unwind(Box::new(()));
        }
        self.stop(Stop::Stuck);
        unreachable!("a thread that is stuck is never resumed")
    }

    /// Whether this is a destructor of a thread that is being ended.
    fn is_unwinding(&self) -> bool {
        thread::panicking() && !self.began_in_panic
    }

    /// Returns false at once if the thread is being ended.
    fn wait_at(&self, meeting: Meeting) -> bool {
        if self.is_unwinding() {
            return false;
        }
        self.stop(Stop::At(meeting));
        if self.mistake.borrow().is_some() {
            self.end_thread();
        }
        true
    }

    /// Gives `read` what each lane of the warp has brought.
    fn exchange<R>(&self, bits: u32, meeting: Meeting, read: impl FnOnce(&[u32]) -> R) -> R {
        self.brought.borrow_mut()[self.thread.get()] = bits;
        if self.wait_at(meeting) {
            read(&self.exchanged.borrow())
        } else {
            read(&[bits; WARP])
        }
    }

    fn fail(&self, what: impl Display, call: &Location) -> ! {
        self.note_mistake(self.thread.get(), format!("{what}, at {call}"));
        self.end_thread()
    }
}

/// The result is for the use of a kernel's call, which ends before `enter` does.
#[inline]
#[track_caller]
fn running<'a>() -> &'a Block {
    // SAFETY: the pointer is null, or `enter` has borrowed its block whenever this code runs.
    unsafe { RUNNING.with(Cell::get).as_ref() }.expect("this works only in a launched kernel")
}

/// Ends the launch.
#[cold]
#[track_caller]
pub fn fail(what: impl Display) -> ! {
    running().fail(what, Location::caller())
}

/// The address of the array that has this ticket.
#[inline]
#[track_caller]
pub fn redeem(ticket: usize) -> usize {
    let Tickets { first, addresses } = &running().tickets;
    match addresses.get(ticket.wrapping_sub(*first)) {
        Some(&address) => address,
        None => fail("used an array that was kept from another launch"),
    }
}

#[track_caller]
pub fn wait_at_barrier() {
    running().wait_at(Meeting { kind: BARRIER, call: Location::caller() });
}

#[track_caller]
pub fn pass_fence() {
    let block = running();
    block.shared.borrow_mut().pass_fence(block.thread.get());
}

pub fn shuffle(bits: u32, lane: u32, call: &'static Location) -> u32 {
    let block = running();
    let theirs = block.exchange(bits, Meeting { kind: "shuffle", call }, |lanes| {
        lanes.get(lane as usize).copied()
    });
    theirs.unwrap_or_else(|| {
        block.fail(format_args!("read from lane {lane}, which its warp lacks"), call)
    })
}

#[track_caller]
pub fn ballot(vote: bool) -> u32 {
    let count = |lanes: &[u32]| lanes.iter().rfold(0, |higher, &vote| higher << 1 | vote);
    running().exchange(vote.into(), Meeting { kind: "vote", call: Location::caller() }, count)
}

/// Lends the block's shared memory and the thread's number. An `Err` says what the thread did wrong.
#[track_caller]
pub fn use_shared<R: Plain>(
    access: impl FnOnce(&mut SharedMemory, usize) -> Result<R, String>,
) -> R {
    let block = running();
    let outcome = access(&mut block.shared.borrow_mut(), block.thread.get());
    match outcome {
        Ok(result) => result,
        // The launch has failed already, and a destructor must be let finish.
        Err(_) if block.is_unwinding() => zero(),
        Err(mistake) => fail(mistake),
    }
}

/// If `address` is in the stack of a kernel's thread that is running here, leaves that thread for good, and ends its launch.
///
/// # Safety
/// It is called in the handler of a fault at that address, which may be left by a long jump.
pub unsafe fn escape_overflow(address: usize) {
    // SAFETY: as in `running`.
    if let Some(block) = unsafe { RUNNING.with(Cell::get).as_ref() } {
        let (lowest, end) = block.stack.get();
        if (lowest..end).contains(&address) {
            block.stop(Stop::Stuck);
        }
    }
}
