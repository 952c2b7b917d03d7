//! Takes a launch's blocks one after another, and a block's threads in turns from one meeting to the next.
//!
//! A thread that waits at a barrier or for its warp keeps its place in a coroutine. One coroutine goes on to the next
//! thread whenever its own ends, so a kernel that never waits needs only one.

use super::block::{Block, Meeting, Stop, Tickets, BARRIER, WARP};
use super::shared_memory::{name_place, name_thread};
use crate::geometry::Geometry;
use crate::thread::Thread;
use core::any::Any;
use core::cell::Cell;
use core::ops::Range;
use core::panic::AssertUnwindSafe;
use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::borrow::ToOwned;
use std::string::String;
use std::vec::Vec;
use std::{format, io};

/// The most local memory that CUDA gives a thread. Only the pages that are used take any room.
const STACK_BYTES: usize = 512 << 10;

/// Why a launch on the CPU ended early.
#[derive(Debug)]
pub enum Fault {
    /// The kernel's mistake, as a sentence that names the thread and its block.
    InKernel(String),
    /// There was no memory for a thread's stack.
    NoStack(io::Error),
}

/// Runs `kernel` for each thread of the first `blocks` along each axis of the grid.
#[inline]
pub fn run_threads(
    geometry: Geometry,
    blocks: [u32; 3],
    tickets: Tickets,
    kernel: impl Fn(Thread),
) -> Result<(), Fault> {
    run_blocks(geometry, blocks, tickets, &|threads| {
        while let Some(thread) = threads.start_next() {
            kernel(thread);
        }
    })
}

/// What a panic said.
pub fn panic_text(payload: &(dyn Any + Send)) -> &str {
    let formatted = || payload.downcast_ref::<String>().map(String::as_str);
    payload.downcast_ref::<&str>().copied().or_else(formatted).unwrap_or("no message")
}

/// The place after this one, with x running fastest.
#[inline(always)]
fn place_after([x, y, z]: [u32; 3], size: [u32; 3]) -> Option<[u32; 3]> {
    if x + 1 < size[0] {
        Some([x + 1, y, z])
    } else if y + 1 < size[1] {
        Some([0, y + 1, z])
    } else {
        (z + 1 < size[2]).then_some([0, 0, z + 1])
    }
}

fn places(size: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    let first = (!size.contains(&0)).then_some([0; 3]);
    core::iter::successors(first, move |&place| place_after(place, size))
}

/// The threads of the running block.
struct Threads {
    geometry: Geometry,
    block: Block,
    block_place: Cell<[u32; 3]>,
    /// Its number in the block, and its place.
    first_unstarted: Cell<Option<(usize, [u32; 3])>>,
}

impl Threads {
    #[inline(always)]
    fn start_next(&self) -> Option<Thread> {
        let (number, place) = self.first_unstarted.get()?;
        self.first_unstarted
            .set(place_after(place, self.geometry.block).map(|next| (number + 1, next)));
        self.block.thread.set(number);
        Some(Thread::at(self.geometry, self.block_place.get().into(), place.into()))
    }

    fn require_no_mistake(&self) -> Result<(), Fault> {
        self.block.mistake.borrow().as_ref().map_or(Ok(()), |(thread, what)| {
            let thread = name_thread(*thread, self.geometry.block);
            let block = name_place(self.block_place.get(), self.geometry.grid);
            Err(Fault::InKernel(format!("thread {thread} of block {block} {what}")))
        })
    }
}

/// A coroutine, and what the block must know while it runs.
struct Runner {
    coroutine: Coroutine<(), Stop, ()>,
    exit: *const Yielder<(), Stop>,
    stack: (usize, usize),
}

struct Scheduler<'a> {
    threads: &'a Threads,
    run_unstarted: &'a dyn Fn(&Threads),
    /// For each thread of the block.
    waiting: Vec<Option<(Runner, Meeting)>>,
    waiting_count: usize,
    spare_stacks: Vec<DefaultStack>,
}

fn run_blocks(
    geometry: Geometry,
    blocks: [u32; 3],
    tickets: Tickets,
    run_unstarted: &dyn Fn(&Threads),
) -> Result<(), Fault> {
    let threads = &Threads {
        geometry,
        block: Block::new(geometry, tickets),
        block_place: Cell::default(),
        first_unstarted: Cell::default(),
    };
    let waiting = places(geometry.block).map(|_| None).collect();
    let mut scheduler =
        Scheduler { threads, run_unstarted, waiting, waiting_count: 0, spare_stacks: Vec::new() };
    let outcome = places(blocks).try_for_each(|place| scheduler.run_block(place));
    if outcome.is_err() {
        scheduler.end_waiting_threads();
    }
    outcome
}

impl Scheduler<'_> {
    fn run_block(&mut self, place: [u32; 3]) -> Result<(), Fault> {
        let (threads, count) = (self.threads, self.waiting.len());
        threads.block_place.set(place);
        threads.first_unstarted.set(places(threads.geometry.block).enumerate().next());
        threads.block.shared.borrow_mut().start_block();
        while threads.first_unstarted.get().is_some() {
            let runner = self.new_runner()?;
            self.resume(runner, 0)?;
        }
        while self.waiting_count > 0 {
            for warp in (0..count).step_by(WARP).map(|first| first..count.min(first + WARP)) {
                while self.have_met(warp.clone(), |kind| kind != BARRIER)? {
                    threads.block.brought.borrow()[warp.clone()]
                        .clone_into(&mut threads.block.exchanged.borrow_mut());
                    self.resume_all(warp.clone())?;
                }
            }
            if self.have_met(0..count, |kind| kind == BARRIER)? {
                threads.block.shared.borrow_mut().pass_barrier();
                self.resume_all(0..count)?;
            }
        }
        Ok(())
    }

    /// Whether any of the group waits at a meeting of such a kind. It is a mistake if the others are not there too.
    fn have_met(
        &self,
        mut group: Range<usize>,
        is_wanted: fn(&str) -> bool,
    ) -> Result<bool, Fault> {
        let place_of = |thread: usize| self.waiting[thread].as_ref().map(|&(_, meeting)| meeting);
        let wanted = |thread| Some((thread, place_of(thread).filter(|at| is_wanted(at.kind))?));
        let (first, meeting @ Meeting { kind, call }) = match group.clone().find_map(wanted) {
            Some(found) => found,
            None => return Ok(false),
        };
        if let Some(thread) = group.find(|&thread| place_of(thread) != Some(meeting)) {
            let instead = place_of(thread).map_or("ended without reaching".into(), |other| {
                format!("waits at the {} at {}, and not at", other.kind, other.call)
            });
            let first = name_thread(first, self.threads.geometry.block);
            let mistake = format!("{instead} the {kind} at {call}, where thread {first} waits");
            self.threads.block.note_mistake(thread, mistake);
        }
        self.threads.require_no_mistake().map(|()| true)
    }

    fn new_runner(&mut self) -> Result<Runner, Fault> {
        let stack = self.spare_stacks.pop().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let stack = stack.map_err(Fault::NoStack)?;
        let Self { threads, run_unstarted, .. } = *self;
        let run = move |exit: &Yielder<(), Stop>, ()| {
            threads.block.exit.set(exit);
            run_unstarted(threads);
        };
        let bounds = (stack.limit().get(), stack.base().get());
        // SAFETY: no runner is resumed after the scheduler has gone, and so none outlives what `run` borrows.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, run) };
        Ok(Runner { coroutine, exit: core::ptr::null(), stack: bounds })
    }

    fn resume_all(&mut self, mut group: Range<usize>) -> Result<(), Fault> {
        group.try_for_each(|thread| {
            self.waiting[thread].take().map_or(Ok(()), |(runner, _)| {
                self.waiting_count -= 1;
                self.resume(runner, thread)
            })
        })
    }

    fn resume(&mut self, mut runner: Runner, thread: usize) -> Result<(), Fault> {
        let block = &self.threads.block;
        block.thread.set(thread);
        block.exit.set(runner.exit);
        block.stack.set(runner.stack);
        let resume = AssertUnwindSafe(|| runner.coroutine.resume(()));
        // SAFETY: a panic is caught, and `exit` is this runner's, or is set as soon as it starts.
        let outcome = unsafe { block.enter(|| std::panic::catch_unwind(resume)) };
        let thread = block.thread.get();
        runner.exit = block.exit.get();
        match outcome {
            Ok(CoroutineResult::Return(())) => {
                self.spare_stacks.push(runner.coroutine.into_stack())
            }
            Ok(CoroutineResult::Yield(Stop::At(meeting))) => {
                self.waiting[thread] = Some((runner, meeting));
                self.waiting_count += 1;
            }
            Ok(CoroutineResult::Yield(Stop::Stuck)) => {
                // Its destructors have not run, so something may still point into its stack.
                core::mem::forget(runner);
                // Only an overflow has left no message.
                block.note_mistake(thread, format!(
                    "needs over {} KiB for its local arrays and its calls, which is all that CUDA gives a thread \
                     (an unoptimised build needs several times more than a GPU does)",
                    STACK_BYTES >> 10
                ));
            }
            Err(payload) => {
                block.note_mistake(thread, format!("panicked: {}", panic_text(&*payload)))
            }
        }
        self.threads.require_no_mistake()
    }

    /// A thread that is resumed after a mistake unwinds.
    fn end_waiting_threads(&mut self) {
        self.threads.block.note_mistake(0, String::new());
        self.threads.first_unstarted.set(None);
        for thread in 0..self.waiting.len() {
            let _ = self.resume_all(thread..thread + 1);
        }
        // Any that is left has caught its unwinding.
        self.waiting.drain(..).for_each(core::mem::forget);
    }
}
