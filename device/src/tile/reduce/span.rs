//! How a reduction's work divides among teams. The host works it out once, for all threads.

use crate::arguments::Arguments;
use crate::thread::Thread;
use crate::tile::function::{Place, Reduction};
use crate::tile::hopper::Handover;
use crate::tile::operand::Operand;
use core::num::NonZeroU32;
use core::ops::Range;

pub const WARP: u32 = Thread::WARP;
/// Elements of a run that are combined with no loop.
pub const GROUP: u32 = 16;

/// Whole rows, or a part of one row. Either way its elements are consecutive.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Area {
    pub first: Place,
    pub rows: usize,
    pub columns: usize,
}

impl Area {
    /// Some whole rows, or some columns of one.
    #[inline(always)]
    pub fn part(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        Self {
            first: self.place(rows.start, columns.start),
            rows: rows.len(),
            columns: columns.len(),
        }
    }

    /// Of its elements.
    #[inline(always)]
    pub fn indices(&self) -> Range<usize> {
        self.first.index..self.first.index + self.rows * self.columns
    }

    /// The place of an element, from its row and column within the area.
    #[inline(always)]
    pub fn place(&self, row: usize, column: usize) -> Place {
        let Place { index, row: first_row, column: first_column } = self.first;
        Place {
            index: index + row * self.columns + column,
            row: first_row + row,
            column: first_column + column,
        }
    }
}

/// What a function's types allow its kernels, within a thread's registers.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// Of a value, or a little more.
    pub words: usize,
    pub lanes: u32,
    /// That a thread loads at once.
    pub packs: u32,
    /// Results that a thread can keep waiting for their right-hand neighbours, apart from those within a group.
    pub levels: u32,
    /// Other teams' values that a thread loads at once.
    pub gathered: u32,
}

impl Sizes {
    pub const fn of<F: Reduction<T>, T>() -> Self {
        let (words, lanes) = ((F::Returned::BYTES + 3) / 4, F::Arguments::LANES);
        let (packs, levels, gathered) = match words {
            0..=2 => (4, 6, 8),
            3..=4 => (4, 5, 4),
            5..=8 => (2, 3, 2),
            _ => (1, 0, 2),
        };
        let packs = match lanes * F::Arguments::BYTES {
            0..=32 => packs,
            33..=64 if packs > 1 => 2,
            _ => 1,
        };
        // With only whole arrays, no type says how many. These suit the commonest.
        let lanes = if F::Arguments::BYTES == 0 { 4 } else { lanes as u32 };
        Self { words, lanes, packs, levels, gathered }
    }

    /// Elements that a warp of [`Packs`](super::Packs) takes at once.
    pub const fn step(self) -> u32 {
        WARP * self.packs * self.lanes
    }

    pub const fn longest_run(self) -> u32 {
        GROUP << self.levels
    }
}

/// The division of one launch's work.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Span {
    pub area: Area,
    /// How many threads, from the first, fetch into the L2 while the previous launch ends.
    pub prefetched: u32,
    /// Of each row.
    pub(super) segments: NonZeroU32,
    /// Of a segment in steps, or of a thread's run in elements.
    pub(super) length: u32,
    /// A team has `1 << team_bits` threads.
    pub(super) team_bits: u32,
    /// A step's elements, if every row starts on a pack. If not, it is the greatest number.
    pub(super) full_step: u32,
    /// `1 << turn_bits` warps take turns at the steps of a segment. If they are several, they are a block.
    pub(super) turn_bits: u32,
    pub handover: Handover,
    /// If it is 1, the results are all one **mailbox** in the host's memory. Each word of the one value takes 64 bits
    /// there, of which the upper half becomes 1. So the host sees when all have come, with no fence.
    pub is_awaited: u16,
    _padding: u32,
}

// SAFETY: it is a `repr(C)` struct of integers, with no padding.
unsafe impl Arguments for Span {}

/// Each area has elements. A span with over 2^31 threads cannot be launched.
#[cfg(not(target_os = "cuda"))]
#[allow(clippy::incompatible_msrv)] // the CPU's side is compiled by today's Rust
impl Span {
    /// For [`Runs`](super::Runs) and [`Singles`](super::Singles). Both sizes are powers of two.
    pub fn in_runs(area: Area, team: u32, run: u32) -> Self {
        let segments = area.columns.div_ceil((team * run) as usize).try_into().unwrap_or(u32::MAX);
        Self {
            area,
            prefetched: 0,
            segments: NonZeroU32::new(segments).unwrap_or(NonZeroU32::MIN),
            length: run,
            team_bits: team.ilog2(),
            full_step: u32::MAX,
            turn_bits: 0,
            handover: Handover::AtEnd,
            is_awaited: 0,
            _padding: 0,
        }
    }

    /// For [`Packs`](super::Packs), with segments of up to 32 `steps`, among at most as many `warps`. Those are for long rows.
    pub fn in_packs<F: Reduction<T>, T>(
        arguments: F::Arguments,
        area: Area,
        steps: u32,
        warps: u32,
    ) -> Self {
        let sizes = Sizes::of::<F, T>();
        let is_aligned = arguments.is_aligned::<crate::tile::operand::Packed<F::Arguments>>(0)
            && (area.rows == 1 || area.columns % sizes.lanes as usize == 0);
        let each = sizes.step() / WARP;
        let (team, steps, warps) = match area.columns.div_ceil(each as usize) {
            1 => (1, 1, 1),
            threads @ 2..=32 => ((threads as u32).next_power_of_two().max(sizes.packs), 1, 1),
            _ => (WARP, steps, warps),
        };
        Self {
            length: steps,
            full_step: if is_aligned { team * each } else { u32::MAX },
            turn_bits: warps.ilog2(),
            ..Self::in_runs(area, team, steps * each)
        }
    }

    /// In all rows.
    pub fn segments(&self) -> usize {
        self.area.rows * self.segments.get() as usize
    }

    /// That the launch needs.
    pub fn threads(&self) -> usize {
        self.segments() << self.team_bits << self.turn_bits
    }

    /// The launch for values of this many words, with the `free` block if any will do.
    pub fn geometry(&self, words: usize, free: u32) -> crate::Geometry {
        let (block, shared_words) = if self.turn_bits > 0 {
            (WARP << self.turn_bits, WARP as usize * words)
        } else {
            (free, 0)
        };
        crate::Geometry::covering(self.threads(), block).with_shared_bytes(4 * shared_words)
    }

    /// Of scratch memory, for values of this many words. Its first half must be zeros, and is left so.
    pub fn scratch_words(&self, sizes: Sizes, words: usize) -> usize {
        let joined = |&count: &u32| Some(count.div_ceil(sizes.gathered << self.team_bits));
        let counts = core::iter::successors(Some(self.segments.get()), joined)
            .take_while(|&count| count > 1);
        2 * words * self.area.rows * counts.sum::<u32>() as usize
    }
}
