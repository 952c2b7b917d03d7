//! What the attributes make of a function, and how its work divides into tiles.

use super::operand::{Items, Operand, Sink};
use crate::arguments::Arguments;
use crate::declaration::EntryName;
use crate::hopper::Handover;
use crate::plain::Numbers;
use crate::thread::Thread;

/// Threads in a block, which is one line.
pub const BLOCK: usize = 256;

/// What is computed for each element. `T` is the function's type parameter, or `()`.
///
/// # Safety
/// The PTX has the entries of this name that the attribute makes, or none of them.
pub unsafe trait PerElement<T = ()>: 'static {
    /// With no `kernel`.
    const NAME: EntryName;
    /// See [`Declaration::TYPES`](crate::Declaration::TYPES).
    const TYPES: &'static [&'static str];
    /// The names of the parameters that are arrays.
    const ARRAYS: &'static [&'static str];

    /// A tuple of what is passed for the parameters.
    type Arguments: Operand;
    type Value: Numbers;

    fn value(items: Items<Self::Arguments>, index: usize) -> Self::Value;
}

/// A function whose value is a tuple of all that it writes: first in place, and then as results.
///
/// # Safety
/// As for [`PerElement`].
#[cfg_attr(
    not(target_os = "cuda"),
    diagnostic::on_unimplemented(message = "`{Self}` is not a function with `#[transform]`")
)]
pub unsafe trait Transform<T = ()>: PerElement<T> {
    /// A tuple of the arrays for its results.
    type Returned: Arguments;
    /// A tuple of all the arrays that it writes.
    type Outputs: Sink<Items = Self::Value>;

    fn outputs(arguments: Self::Arguments, returned: Self::Returned) -> Self::Outputs;
}

/// A function whose values are combined into one.
///
/// # Safety
/// As for [`PerElement`].
#[cfg_attr(
    not(target_os = "cuda"),
    diagnostic::on_unimplemented(message = "`{Self}` is not a function with `#[reduce]`")
)]
pub unsafe trait Reduction<T = ()>: PerElement<T> {
    /// `left` stands for the earlier elements.
    fn combine(left: Self::Value, right: Self::Value) -> Self::Value;
}

/// Gives a closure in the attribute the types of its parameters.
#[inline(always)]
pub fn combined<V>(left: V, right: V, combine: impl FnOnce(V, V) -> V) -> V {
    combine(left, right)
}

/// The elements of one launch. The host works it out once, for all threads.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Span {
    /// The first one's index. It is not 0 where the arrays are pieces of longer ones.
    pub first: usize,
    pub len: usize,
    pub tiles: usize,
    /// All but a short last one.
    pub whole_tiles: usize,
    /// 1 if the arrays suit packed lanes, or 0.
    pub is_aligned: u32,
    /// 1 if the first block to start takes the last tile, or 0.
    pub is_backwards: u16,
    pub handover: Handover,
}

// SAFETY: it is a `repr(C)` struct of integers, with no padding.
unsafe impl Arguments for Span {}

impl Span {
    #[inline]
    pub(super) fn new(
        first: usize,
        len: usize,
        tile: usize,
        is_aligned: bool,
        is_backwards: bool,
        handover: Handover,
    ) -> Self {
        let (tiles, whole_tiles) = ((len + tile - 1) / tile, len / tile);
        Self {
            first,
            len,
            tiles,
            whole_tiles,
            is_aligned: is_aligned.into(),
            is_backwards: is_backwards.into(),
            handover,
        }
    }

    #[inline(always)]
    pub(super) fn tile_of(&self, turn: usize) -> usize {
        if self.is_backwards == 0 {
            turn
        } else {
            self.tiles - 1 - turn
        }
    }
}

/// The same thread, though the compiler cannot tell. Each path through a kernel starts with this, and a number of its own.
/// NVIDIA's compiler would otherwise work out what they have in common before they part, and leave too few registers for loads.
#[inline(always)]
pub(super) fn on_path(_path: u32, #[allow(unused_mut)] mut thread: Thread) -> Thread {
    #[cfg(target_os = "cuda")]
    // SAFETY: it reads a register that every thread has.
    unsafe {
        core::arch::asm!("mov.u32 {}, %tid.x; /* {} */", out(reg32) thread.thread_idx.x, in(reg32) _path);
    }
    thread
}
