//! The kernels of a function with `#[reduce]`.
//!
//! A block takes a **tile** of consecutive elements, and leaves one value for it.
//!
//! The order is *pairwise*: combine neighbours in pairs, then neighbouring results in pairs, and so on, with an odd last
//! one carried on unchanged. Lanes, rows and tiles are powers of two long, so combining within each keeps that order.

use super::function::{PerElement, Reduction};
use super::hopper::Handover;
use super::operand::{Items, Operand, Packed, Sink, Unaligned};
use super::row::{Lanes, Single};
use crate::arguments::Arguments;
use crate::array::{Input, Output};
use crate::declaration::{Declaration, EntryName};
use crate::plain::{map_words, zero, Numbers, Plain};
use crate::thread::Thread;
use core::marker::PhantomData;

/// Threads in a block, which is one line.
const BLOCK: usize = 256;
const WARP: usize = Thread::WARP as usize;
/// Each warp has this many consecutive rows of a tile. A block's come to one for each lane of a warp.
const ROWS: usize = WARP * WARP / BLOCK;

/// The kernel that writes the value of each tile of `F`'s elements.
///
/// A launch must meet these conditions. The span was made for the arrays, and the output has an element for each tile and
/// overlaps none of them. The geometry is that of the [`Round`].
pub struct Reducing<F>(PhantomData<F>);

/// The kernel that combines those values, and then its own, until one is left.
pub type Totalling<F> = Reducing<Totals<F>>;

/// The reduction of an array of `F`'s values.
pub struct Totals<F>(PhantomData<F>);

// SAFETY: the attribute makes this entry too.
unsafe impl<F: Reduction<T>, T> PerElement<T> for Totals<F>
where
    F::Value: Plain,
{
    const NAME: EntryName = EntryName { kernel: "total", ..F::NAME };
    const TYPES: &'static [&'static str] = F::TYPES;
    const ARRAYS: &'static [&'static str] = &["values"];
    type Arguments = (Input<F::Value>,);
    type Value = F::Value;

    #[inline(always)]
    fn value((value,): Items<Self::Arguments>, _: usize) -> F::Value {
        value
    }
}

// SAFETY: as above.
unsafe impl<F: Reduction<T>, T> Reduction<T> for Totals<F>
where
    F::Value: Plain,
{
    #[inline(always)]
    fn combine(left: F::Value, right: F::Value) -> F::Value {
        F::combine(left, right)
    }
}

/// The elements of one launch. The host works it out once, for all threads.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Span {
    /// The first one's index. It is not 0 where the arrays are pieces of longer ones.
    first: usize,
    len: usize,
    /// All but a short last one.
    whole_tiles: u32,
    /// 1 if the arrays suit packed lanes, or 0.
    is_aligned: u16,
    handover: Handover,
}

// SAFETY: it is a `repr(C)` struct of integers, with no padding.
unsafe impl Arguments for Span {}

/// A thread's part in one launch.
pub struct Round<F: Reduction<T>, T> {
    arguments: F::Arguments,
    span: Span,
}

impl<F: Reduction<T>, T> Round<F, T>
where
    F::Value: Plain,
{
    const LANES: usize = F::Arguments::LANES;
    /// Elements that a block combines.
    pub const TILE: usize = BLOCK * ROWS * Self::LANES;

    /// Divides `len` elements, of which the first has the index `first`. Also gives the launch for them.
    #[cfg(not(target_os = "cuda"))]
    pub fn plan(
        arguments: F::Arguments,
        first: usize,
        len: usize,
        handover: Handover,
    ) -> (Span, crate::geometry::Geometry) {
        let is_aligned = arguments.is_aligned::<Packed<F::Arguments>>(0).into();
        let span =
            Span { first, len, whole_tiles: (len / Self::TILE) as u32, is_aligned, handover };
        let geometry = crate::geometry::Geometry::covering(
            (len + Self::TILE - 1) / Self::TILE * BLOCK,
            BLOCK as u32,
        );
        (span, geometry.with_shared_bytes(4 * WARP * count_words((zero::<F::Value>(), true))))
    }
}

/// How a tile's values are made and combined.
trait Tree {
    type Value: Numbers;
    type Rows;
    const LANES: usize;

    unsafe fn load(&self, first: usize) -> Self::Rows;
    unsafe fn leaf(&self, rows: &Self::Rows, first: usize, lane: usize) -> Self::Value;
    fn combine(left: Self::Value, right: Self::Value) -> Self::Value;
}

/// For a whole tile that is aligned as `L` needs.
struct Full<F: Reduction<T>, T, L>(Round<F, T>, PhantomData<L>);

impl<F: Reduction<T>, T, L: Lanes> Tree for Full<F, T, L> {
    type Value = F::Value;
    type Rows = <F::Arguments as Operand>::Rows;
    const LANES: usize = L::COUNT;

    #[inline(always)]
    unsafe fn load(&self, first: usize) -> Self::Rows {
        // SAFETY: `of_tile` is called only for such a tile.
        unsafe { self.0.arguments.load::<L>(first) }
    }

    #[inline(always)]
    unsafe fn leaf(&self, rows: &Self::Rows, first: usize, lane: usize) -> F::Value {
        // SAFETY: `of_lanes` asks only for lanes that were loaded.
        F::value(unsafe { F::Arguments::in_lane(rows, lane) }, self.0.span.first + first + lane)
    }

    #[inline(always)]
    fn combine(left: F::Value, right: F::Value) -> F::Value {
        F::combine(left, right)
    }
}

/// For a short tile. Each value says whether it stands for any element, so no neutral value is needed.
struct Ragged<F: Reduction<T>, T>(Round<F, T>);

impl<F: Reduction<T>, T> Tree for Ragged<F, T>
where
    F::Value: Plain,
{
    type Value = (F::Value, bool);
    type Rows = ();
    const LANES: usize = F::Arguments::LANES;

    #[inline(always)]
    unsafe fn load(&self, _: usize) {}

    #[inline(always)]
    unsafe fn leaf(&self, _: &(), first: usize, lane: usize) -> Self::Value {
        let (Round { arguments, span }, i) = (&self.0, first + lane);
        match i < span.len {
            // SAFETY: the element is within the arrays.
            true => (F::value(unsafe { arguments.at(i) }, span.first + i), true),
            false => (zero(), false),
        }
    }

    #[inline(always)]
    fn combine(left: Self::Value, right: Self::Value) -> Self::Value {
        if right.1 {
            (F::combine(left.0, right.0), true)
        } else {
            left
        }
    }
}

#[inline(always)]
fn count_words(value: impl Numbers) -> usize {
    let mut count = 0;
    map_words(value, |word| {
        count += 1;
        word
    });
    count
}

#[inline(always)]
unsafe fn of_lanes<R: Tree>(tree: &R, rows: &R::Rows, first: usize) -> R::Value {
    macro_rules! from {
        // SAFETY: the lane is below `LANES`.
        ($lane:expr;) => { unsafe { tree.leaf(rows, first, $lane) } };
        ($lane:expr; $half:literal $($rest:literal)*) => {{
            let left = from!($lane; $($rest)*);
            if $half < R::LANES { R::combine(left, from!($lane + $half; $($rest)*)) } else { left }
        }};
    }
    from!(0; 8 4 2 1)
}

/// One level of two trees at once. Of two lanes that are `distance` apart, the lower gets their combined `early`, and the
/// higher their combined `late`.
#[inline(always)]
unsafe fn merge<R: Tree>(
    thread: Thread,
    early: R::Value,
    late: R::Value,
    distance: u32,
) -> R::Value {
    let is_higher = thread.thread_idx.x & distance != 0;
    // SAFETY: the caller guarantees that the whole warp is here.
    let theirs = unsafe {
        thread.shuffle(if is_higher { early } else { late }, thread.thread_idx.x ^ distance)
    };
    R::combine(if is_higher { theirs } else { early }, if is_higher { late } else { theirs })
}

/// The levels from `DISTANCE` up. Each lane gets the result.
#[inline(always)]
unsafe fn across_warp<R: Tree, const DISTANCE: u32>(
    thread: Thread,
    mut value: R::Value,
) -> R::Value {
    macro_rules! levels {
        ($($distance:literal)*) => {$(
            if $distance >= DISTANCE {
                // SAFETY: the caller guarantees that the whole warp is here.
                value = unsafe { merge::<R>(thread, value, value, $distance) };
            }
        )*};
    }
    levels!(1 2 4 8 16);
    value
}

/// The block's first thread gets the tile's value.
///
/// # Safety
/// The whole block makes this call, once, and the tile is one that `tree` is for.
#[inline(always)]
unsafe fn of_tile<R: Tree>(thread: Thread, tree: R, start: usize) -> Option<R::Value> {
    let (warp, lane) = (thread.thread_idx.x as usize / WARP, thread.thread_idx.x as usize % WARP);
    let (a, row) = (start + (warp * ROWS * WARP + lane) * R::LANES, WARP * R::LANES);
    let (b, c, d) = (a + row, a + 2 * row, a + 3 * row);
    // SAFETY: all lanes of a warp take each branch together. Each row's value has its own places in the shared array,
    // which are read only after the barrier.
    unsafe {
        let rows = (tree.load(a), tree.load(b), tree.load(c), tree.load(d));
        let (a, b) = (of_lanes(&tree, &rows.0, a), of_lanes(&tree, &rows.1, b));
        let (c, d) = (of_lanes(&tree, &rows.2, c), of_lanes(&tree, &rows.3, d));
        let fours = merge::<R>(thread, merge::<R>(thread, a, b, 1), merge::<R>(thread, c, d, 1), 2);
        let of_row = across_warp::<R, 4>(thread, fours);

        let shared = thread.dynamic_shared::<u32>(0, WARP * count_words(of_row));
        let mut next = warp * ROWS + lane;
        if lane < ROWS {
            map_words(of_row, |word| {
                shared.set_unchecked(next, word);
                next += WARP;
                word
            });
        }
        thread.sync_block();
        if warp != 0 {
            return None;
        }
        next = lane;
        let of_row = map_words(of_row, |_| {
            next += WARP;
            shared.get_unchecked(next - WARP)
        });
        let whole = across_warp::<R, 1>(thread, of_row);
        (lane == 0).then_some(whole)
    }
}

// SAFETY: `Reduction` guarantees that the entry of this name takes these arguments and calls `run`.
unsafe impl<F: Reduction<T>, T> Declaration<T> for Reducing<F>
where
    F::Value: Plain,
{
    const NAME: EntryName = EntryName {
        kernel: if F::NAME.kernel.is_empty() { "reduce" } else { F::NAME.kernel },
        ..F::NAME
    };
    const TYPES: &'static [&'static str] = F::TYPES;
    type Arguments = (F::Arguments, (Output<F::Value>,), Span);

    #[inline(always)]
    unsafe fn run(thread: Thread, (arguments, (out,), span): Self::Arguments) {
        let (round, tile) = (Round::<F, T> { arguments, span }, thread.block_idx.x as usize);
        let start = tile * Round::<F, T>::TILE;
        span.handover.await_previous_launch(|| {});
        // SAFETY: the whole block takes the same branch, and no other block has this tile's place in the output.
        unsafe {
            let value = if thread.block_idx.x >= span.whole_tiles {
                of_tile(on_path(0, thread), Ragged(round), start).map(|(value, _)| value)
            } else if span.is_aligned != 0 {
                of_tile(on_path(1, thread), Full(round, PhantomData::<Packed<F::Arguments>>), start)
            } else {
                of_tile(
                    on_path(2, thread),
                    Full(round, PhantomData::<Unaligned<F::Arguments, 1>>),
                    start,
                )
            };
            if let Some(value) = value {
                let mut row = Output::blank();
                Output::set_lane(&mut row, 0, value);
                out.store::<Single>(tile, &row);
            }
        }
    }
}

/// The same thread, though the compiler cannot tell. Each path through a kernel starts with this, and a number of its own.
/// NVIDIA's compiler would otherwise work out what they have in common before they part, and leave too few registers for loads.
#[inline(always)]
fn on_path(_path: u32, #[allow(unused_mut)] mut thread: Thread) -> Thread {
    #[cfg(target_os = "cuda")]
    // SAFETY: it reads a register that every thread has.
    unsafe {
        core::arch::asm!("mov.u32 {}, %tid.x; /* {} */", out(reg32) thread.thread_idx.x, in(reg32) _path);
    }
    thread
}
