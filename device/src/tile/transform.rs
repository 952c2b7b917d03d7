//! The kernels of a function with `#[transform]`. The host makes a [`Plan`], and chooses among them.
//!
//! Each launch must meet these conditions. The plan was made for the arrays. One that is written overlaps no other, unless
//! that has the same start and size of element, and is not whole.

use super::function::{Operands, Transform};
use super::hopper;
use super::operand::{Operand, Packed, Rows, Shifted, Sink, Unaligned};
use super::plan::{Path, Plan};
use super::row::{end_of_loads, Lanes};
use super::scout::with_scout;
use crate::arguments::Arguments;
use crate::declaration::{Declaration, EntryName};
use crate::plain::unrolled;
use crate::thread::Thread;
use core::marker::PhantomData;

const WARP: usize = Thread::WARP as usize;

/// The common case, a row a thread. It has no loop, and its index has 32 bits. That keeps it near the memory's speed
/// even when multiprocessors or clock cycles are short.
///
/// The plan must suit it. The grid and the block have one dimension, and just cover the rows and the tail's elements.
pub struct Tuned<F>(PhantomData<F>);

/// As [`Tuned`], with two rows a thread, and so half the threads.
///
/// A few multiprocessors, or a function that loads little, need that many loads in flight to keep the memory busy. It
/// neither prefetches nor holds its inputs.
pub struct Paired<F>(PhantomData<F>);

/// Any alignment, grid, block and length. When the grid is smaller than the data, each thread strides on.
pub struct General<F>(PhantomData<F>);

/// As [`General`], with one element a thread, and one copy of the function. It is for few or heavy elements.
///
/// The plan has no rows. If it has bytes to prefetch, the launch has a [scout](super::add_scout).
pub struct Spread<F>(PhantomData<F>);

/// One call of the function, and nothing more. It is never launched: vecadd-build weighs the function by it.
pub struct Weight<F>(PhantomData<F>);

/// The steps that the kernels are made of. The `unsafe` ones need elements that are in the plan and are this thread's alone.
struct Work<F: Transform<T>, T> {
    arguments: F::Arguments,
    outputs: F::Outputs,
    plan: Plan,
}

impl<F: Transform<T>, T> Work<F, T> {
    const LANES: usize = Operands::<F, T>::LANES;

    /// Waits for the previous launch, and meanwhile fetches this row, if asked to.
    #[inline(always)]
    fn await_previous_launch(&self, head: usize, row: usize, prefetch: bool) {
        self.plan.handover.await_previous_launch(|| {
            if prefetch {
                self.arguments
                    .each_array(head + row * Self::LANES, &mut |start, _| hopper::prefetch(start));
            }
        });
    }

    /// The row is aligned too.
    #[inline(always)]
    unsafe fn load(&self, i: usize, may_hold: bool) -> Rows<F::Arguments> {
        // SAFETY: the caller guarantees the row.
        unsafe {
            match hopper::IS_AVAILABLE && may_hold && self.plan.holds_inputs {
                true => self.arguments.load::<Packed<Operands<F, T>, true>>(i),
                false => self.arguments.load::<Packed<Operands<F, T>>>(i),
            }
        }
    }

    /// The rows have been loaded in as many lanes as `L` has, from element `i` on.
    #[inline(always)]
    unsafe fn compute<L: Lanes>(&self, rows: &Rows<F::Arguments>, i: usize) -> Rows<F::Outputs> {
        if let Some(written) = F::packed(rows) {
            return written;
        }
        let (mut written, first) = (F::Outputs::blank(), self.plan.first + i);
        // SAFETY: the caller guarantees the lanes, which suit the outputs too.
        unsafe {
            unrolled!(lane in L::COUNT => {
                F::Outputs::set_lane(&mut written, lane, F::value(F::Arguments::in_lane(rows, lane), first + lane * L::STEP))
            });
        }
        written
    }

    /// As for `compute`, and the outputs are aligned as `L` needs.
    #[inline(always)]
    unsafe fn finish<L: Lanes>(&self, rows: &Rows<F::Arguments>, i: usize) {
        // SAFETY: the caller guarantees both steps.
        unsafe { self.outputs.store::<L>(i, &self.compute::<L>(rows, i)) }
    }

    /// Does the element of this number among the edges, if there is one.
    #[inline(always)]
    unsafe fn edge(&self, edge: usize, head: usize) {
        if edge < self.plan.edges {
            let i = if edge < head { edge } else { edge + self.plan.rows * Self::LANES };
            // SAFETY: it is in the head or the tail, and the caller guarantees that it is this thread's alone.
            unsafe { self.outputs.write(i, F::value(self.arguments.at(i), self.plan.first + i)) }
        }
    }

    /// Where there is no head. The places after the last row stand for the tail's elements, and then for nothing.
    #[inline(always)]
    unsafe fn row_or_edge(&self, place: u32, may_hold: bool) {
        let (i, rows) = (place as usize * Self::LANES, self.plan.rows as u32);
        // SAFETY: the plan's rows are aligned, and the caller guarantees that the place is this thread's alone.
        unsafe {
            if place >= rows {
                self.edge((place - rows) as usize, 0);
            } else {
                self.finish::<Packed<Operands<F, T>>>(&self.load(i, may_hold), i);
            }
        }
    }

    #[inline(always)]
    unsafe fn tuned(&self, thread: Thread) {
        let number = |thread: Thread| thread.block_idx.x * thread.block_dim.x + thread.thread_idx.x;
        let (place, is_early) =
            (number(self.plan.place_of(thread)), number(thread) < self.plan.prefetched);
        self.await_previous_launch(0, place as usize, is_early & (place < self.plan.rows as u32));
        // SAFETY: no other thread has this place.
        unsafe { self.row_or_edge(place, true) }
    }

    #[inline(always)]
    unsafe fn paired(&self, thread: Thread) {
        let thread = self.plan.place_of(thread);
        let first = 2 * thread.block_idx.x * thread.block_dim.x + thread.thread_idx.x;
        let (second, rows) = (first + thread.block_dim.x, self.plan.rows as u32);
        self.await_previous_launch(0, 0, false);
        // SAFETY: the plan's rows are aligned, and no other thread has these two places.
        unsafe {
            if second < rows {
                // The stores come last, since the compiler must assume that one changes what is loaded after it.
                let (i, j) = (first as usize * Self::LANES, second as usize * Self::LANES);
                let (early, late) = (self.load(i, false), self.load(j, false));
                let early = self.compute::<Packed<Operands<F, T>>>(&early, i);
                let late = self.compute::<Packed<Operands<F, T>>>(&late, j);
                self.outputs.store::<Packed<Operands<F, T>>>(i, &early);
                return self.outputs.store::<Packed<Operands<F, T>>>(j, &late);
            }
            self.row_or_edge(first, false);
            self.edge((second - rows) as usize, 0);
        }
    }

    #[inline(always)]
    unsafe fn vecadd_weight(&self, thread: Thread) {
        let i = thread.thread_idx.x as usize;
        // SAFETY: it never runs.
        unsafe { self.outputs.write(i, F::value(self.arguments.at(i), i)) }
    }

    #[inline(always)]
    unsafe fn spread(&self, thread: Thread) {
        self.await_previous_launch(0, 0, false);
        let work = |thread: Thread| {
            stride_on(
                thread.index(),
                thread.count(),
                self.plan.edges,
                // SAFETY: all elements are edges, and no other thread has this thread's numbers.
                #[inline(always)]
                |i| unsafe {
                    self.outputs.write(i, F::value(self.arguments.at(i), self.plan.first + i))
                },
            )
        };
        // SAFETY: the whole block is here, and the launch has a scout if the plan has bytes for one.
        unsafe { with_scout(self.arguments, self.plan.prefetched as usize, thread, work) }
    }

    #[inline(always)]
    unsafe fn general(&self, thread: Thread) {
        let (plan, stride) = (self.plan, thread.count());
        let (first, is_early) =
            (plan.place_of(thread).index(), thread.index() < plan.prefetched as usize);
        let start_of = |row: usize| plan.head + row * Self::LANES;
        self.await_previous_launch(plan.head, first, is_early & (first < plan.rows));
        // SAFETY: the plan's rows suit its path, and no other thread has this thread's numbers.
        unsafe {
            if F::Outputs::COUNT > 1 && plan.path == Path::Scattered {
                stride_on(
                    first,
                    stride,
                    plan.rows,
                    #[inline(always)]
                    |row| {
                        let i = start_of(row / WARP * WARP) + row % WARP;
                        let rows = self.arguments.load::<Unaligned<Operands<F, T>, WARP>>(i);
                        end_of_loads();
                        self.finish::<Unaligned<Operands<F, T>, WARP>>(&rows, i);
                    },
                );
            } else {
                stride_on(
                    first,
                    stride,
                    plan.rows,
                    #[inline(always)]
                    |row| {
                        let rows = match plan.path {
                            Path::Shifted => {
                                self.arguments.load::<Shifted<Operands<F, T>>>(start_of(row))
                            }
                            _ => self.load(start_of(row), true),
                        };
                        self.finish::<Packed<Operands<F, T>>>(&rows, start_of(row));
                    },
                );
            }
            stride_on(
                first,
                stride,
                plan.edges,
                #[inline(always)]
                |edge| self.edge(edge, plan.head),
            );
        }
    }
}

#[inline(always)]
fn stride_on(mut index: usize, stride: usize, end: usize, work: impl Fn(usize)) {
    while index < end {
        work(index);
        index += stride;
    }
}

macro_rules! kernels {
    ($($kernel:ident: $name:ident),*) => {$(
        // SAFETY: `Transform` guarantees that the entry of this name takes these arguments and calls `run`.
        unsafe impl<F: Transform<T>, T> Declaration<T> for $kernel<F> {
            const NAME: EntryName = EntryName { kernel: stringify!($name), ..F::NAME };
            const TYPES: &'static [&'static str] = F::TYPES;
            type Arguments = (F::Arguments, F::Returned, Plan);

            #[inline(always)]
            unsafe fn run(thread: Thread, (arguments, returned, plan): Self::Arguments) {
                // SAFETY: the launch meets this kernel's conditions.
                unsafe { Work::<F, T> { arguments, outputs: F::outputs(arguments, returned), plan }.$name(thread) }
            }
        }
    )*};
}

kernels!(Tuned: tuned, Paired: paired, General: general, Spread: spread, Weight: vecadd_weight);
