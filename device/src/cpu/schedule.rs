//! Takes a launch's blocks one after another, and a block's threads in turns from barrier to barrier.
//!
//! A thread that waits at a barrier keeps its place in a coroutine. One coroutine goes on to the next
//! thread whenever its own ends, so a kernel with no barrier needs only one.

use super::block::{Block, Stop};
use super::shared_memory::name_place;
use crate::geometry::Geometry;
use crate::thread::Thread;
use core::any::Any;
use core::cell::Cell;
use core::panic::{AssertUnwindSafe, Location};
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::collections::VecDeque;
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
    kernel: impl Fn(Thread),
) -> Result<(), Fault> {
    run_blocks(geometry, blocks, &|threads| {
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
    first_unstarted: Cell<Option<[u32; 3]>>,
}

impl Threads {
    #[inline(always)]
    fn start_next(&self) -> Option<Thread> {
        let place = self.first_unstarted.get()?;
        self.first_unstarted.set(place_after(place, self.geometry.block));
        self.block.thread.set(place);
        Some(Thread::at(self.geometry, self.block_place.get().into(), place.into()))
    }

    fn fault(&self, thread: [u32; 3], what: &str) -> Fault {
        let thread = name_place(thread, self.geometry.block);
        let block = name_place(self.block_place.get(), self.geometry.grid);
        Fault::InKernel(format!("thread {thread} of block {block} {what}"))
    }
}

/// A coroutine, and the thread that it is in.
struct Runner {
    coroutine: Coroutine<(), Stop, ()>,
    thread: [u32; 3],
    exit: *const Yielder<(), Stop>,
}

impl Runner {
    /// Lets it be dropped without unwinding, which would end a program built with `panic = "abort"`.
    fn abandon(&mut self) {
        // SAFETY: nothing points into the stack of a kernel's thread, so its frames may be forgotten.
        unsafe { self.coroutine.force_reset() }
    }
}

struct Scheduler<'a> {
    threads: &'a Threads,
    run_unstarted: &'a dyn Fn(&Threads),
    /// In the order of their threads.
    waiting: VecDeque<(Runner, &'static Location<'static>)>,
    spare_stacks: Vec<DefaultStack>,
}

fn run_blocks(
    geometry: Geometry,
    blocks: [u32; 3],
    run_unstarted: &dyn Fn(&Threads),
) -> Result<(), Fault> {
    let threads = &Threads {
        geometry,
        block: Block::new(geometry.block),
        block_place: Cell::default(),
        first_unstarted: Cell::default(),
    };
    let mut scheduler =
        Scheduler { threads, run_unstarted, waiting: VecDeque::new(), spare_stacks: Vec::new() };
    let outcome = places(blocks).try_for_each(|place| scheduler.run_block(place));
    scheduler.waiting.iter_mut().for_each(|(runner, _)| runner.abandon());
    outcome
}

impl Scheduler<'_> {
    fn run_block(&mut self, place: [u32; 3]) -> Result<(), Fault> {
        let threads = self.threads;
        threads.block_place.set(place);
        threads.first_unstarted.set(places(threads.geometry.block).next());
        threads.block.shared.borrow_mut().start_block();
        while threads.first_unstarted.get().is_some() {
            let runner = self.new_runner()?;
            self.resume(runner)?;
        }
        while !self.waiting.is_empty() {
            self.require_all_at_one_barrier()?;
            threads.block.shared.borrow_mut().pass_barrier();
            for _ in 0..self.waiting.len() {
                self.waiting.pop_front().map_or(Ok(()), |(runner, _)| self.resume(runner))?;
            }
        }
        Ok(())
    }

    fn new_runner(&mut self) -> Result<Runner, Fault> {
        let stack = self.spare_stacks.pop().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let Self { threads, run_unstarted, .. } = *self;
        let run = move |exit: &Yielder<(), Stop>, ()| {
            threads.block.exit.set(exit);
            run_unstarted(threads);
        };
        // SAFETY: no runner outlives the scheduler, and so none outlives what `run` borrows.
        let coroutine =
            unsafe { Coroutine::with_stack_unchecked(stack.map_err(Fault::NoStack)?, run) };
        Ok(Runner { coroutine, thread: [0; 3], exit: core::ptr::null() })
    }

    fn resume(&mut self, mut runner: Runner) -> Result<(), Fault> {
        let block = &self.threads.block;
        block.thread.set(runner.thread);
        block.exit.set(runner.exit);
        let resume = AssertUnwindSafe(|| runner.coroutine.resume(()));
        // SAFETY: a panic is caught, and `exit` is this runner's, or is set as soon as it starts.
        let outcome = unsafe { block.enter(|| std::panic::catch_unwind(resume)) };
        (runner.thread, runner.exit) = (block.thread.get(), block.exit.get());
        let mistake = match outcome {
            Ok(CoroutineResult::Return(())) => {
                self.spare_stacks.push(runner.coroutine.into_stack());
                return Ok(());
            }
            Ok(CoroutineResult::Yield(Stop::AtBarrier(barrier))) => {
                self.waiting.push_back((runner, barrier));
                return Ok(());
            }
            Ok(CoroutineResult::Yield(Stop::Failed(mistake))) => mistake,
            Err(payload) => format!("panicked: {}", panic_text(&*payload)),
        };
        runner.abandon();
        Err(self.threads.fault(runner.thread, &mistake))
    }

    fn require_all_at_one_barrier(&self) -> Result<(), Fault> {
        let (size, (first, barrier)) = (self.threads.geometry.block, &self.waiting[0]);
        let mut waiting = self.waiting.iter();
        for thread in places(size) {
            let instead = match waiting.next().filter(|(runner, _)| runner.thread == thread) {
                Some((_, same)) if same == barrier => continue,
                Some((_, other)) => format!("waits at the barrier at {other}, and not at the one"),
                None => "ended without reaching the barrier".into(),
            };
            let first = name_place(first.thread, size);
            let mistake = format!("{instead} at {barrier}, where thread {first} waits");
            return Err(self.threads.fault(thread, &mistake));
        }
        Ok(())
    }
}
