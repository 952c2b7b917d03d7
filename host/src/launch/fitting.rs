//! Chooses a transform's kernel, and fits its launch to the work.

use super::configuration::{LaunchContext, ValidLaunch, product};
use super::program::Room;
use super::tuning::{SMALL_BLOCK, Tuning, spread_block};
use crate::error::Result;
use std::cmp::Ordering;
use vecadd_device::cpu::Entry;
use vecadd_device::tile::{Handover, Plan, add_scout};
use vecadd_device::{Geometry, Thread};

/// A launch that fills the GPU only this many times gains most from having every thread at work.
const WAVES_OF_A_SHORT_LAUNCH: usize = 4;
/// For two rows a thread. Small blocks leave the fewest places empty while a block ends.
const PAIRED_BLOCK: u32 = 128;
const MOST_THREADS_WITH_SCOUT: usize = 512;

/// What a transform reads.
pub(crate) struct Load {
    pub len: usize,
    /// Of one row's inputs.
    pub row_bytes: usize,
    /// Of all its whole arrays.
    pub whole_bytes: usize,
}

/// What a thread does, and so which of a transform's kernels is launched.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    OneRow,
    TwoRows,
    Any,
    Spread,
}

impl ValidLaunch {
    /// Chooses a transform's kernel and its launch, and completes the plan. The `entries` are those of each shape.
    #[inline]
    pub(crate) fn fit_transform(
        &self,
        plan: &mut Plan,
        Load { len, row_bytes, whole_bytes }: Load,
        entries: &[Entry; 4],
        context: LaunchContext,
    ) -> Result<(Shape, Geometry)> {
        let has = |shape: Shape| context.has(&entries[shape as usize]);
        let is_few = len <= self.resident_threads(context);
        if has(Shape::Spread) && (is_few || !has(Shape::Any)) {
            let room = context.room_for(&entries[Shape::Spread as usize])?;
            return Ok((Shape::Spread, self.fit_spread(plan, len, whole_bytes, room, context)));
        }
        // A whole array is taken to be read a pack at a time.
        let loaded_bytes = row_bytes + if whole_bytes > 0 { 16 } else { 0 };
        // Smaller blocks might need more of them than a grid can have.
        let is_one_covering_line = self.launch.grid.is_none()
            && matches!(self.launch.block, None | Some([32..=u32::MAX, 1, 1]));
        let (shape, preferred) = match is_one_covering_line && plan.suits_tuned_kernel() {
            true => match self.choose(plan.rows, loaded_bytes, context) {
                (Shape::TwoRows, _) if !has(Shape::TwoRows) && has(Shape::OneRow) => {
                    (Shape::OneRow, SMALL_BLOCK)
                }
                chosen => chosen,
            },
            false => (Shape::Any, self.tuning.full_block),
        };
        let room = context.room_for(&entries[shape as usize])?;
        // Large blocks would leave more of a multiprocessor empty: with many registers, or where threads end unevenly.
        let fills_gpu = whole_bytes == 0
            && self.share(context) >= self.multiprocessors
            && plan.rows >= self.multiprocessors * preferred as usize
            && room.in_multiprocessor >= self.threads_per_multiprocessor;
        let asked = self.asked_block(room);
        let block =
            asked.unwrap_or([if fills_gpu { preferred } else { preferred.min(SMALL_BLOCK) }, 1, 1]);
        let geometry = self.cover(
            match shape {
                Shape::OneRow => plan.rows + plan.edges,
                Shape::TwoRows => (plan.rows + plan.edges).div_ceil(2),
                Shape::Any | Shape::Spread => plan.rows.max(plan.edges),
            },
            block,
        );
        (plan.handover, plan.holds_inputs) = (context.handover, self.launch.holds_inputs);
        if context.handover != Handover::AtEnd {
            // Later threads have nothing to wait for, and a prefetch just ahead of their load only slows them.
            let (resident, block) = (
                self.threads_per_multiprocessor.min(room.in_multiprocessor),
                product(block) as usize,
            );
            plan.prefetched = (self.share(context) * (resident / block * block)) as u32;
        }
        if context.is_backwards && is_one_covering_line {
            plan.reverse(geometry.grid[0]);
        }
        Ok((shape, geometry))
    }

    /// It has no handover: blocks that wait for their turn would take places unevenly, and then keep them for long.
    fn fit_spread(
        &self,
        plan: &mut Plan,
        len: usize,
        whole_bytes: usize,
        room: Room,
        context: LaunchContext,
    ) -> Geometry {
        plan.spread(len);
        let (warp, cache) = (Thread::WARP as usize, self.tuning.kibibytes_cached << 10);
        let on_each = len.div_ceil(self.share(context)).max(1).next_multiple_of(warp);
        match self.asked_block(room) {
            Some(block) => self.cover(len, block),
            // With more threads, or far more bytes, a scout would only take room.
            None if self.launch.grid.is_none()
                && on_each + warp <= room.in_block.min(MOST_THREADS_WITH_SCOUT)
                && (1..=2 * cache).contains(&whole_bytes) =>
            {
                plan.prefetched = cache as u32;
                add_scout(self.cover(len, [on_each as u32, 1, 1]))
            }
            None => self.cover(len, [spread_block(len, self.share(context)), 1, 1]),
        }
    }

    /// Unless the kernel has too many registers for it.
    #[inline]
    fn asked_block(&self, room: Room) -> Option<[u32; 3]> {
        self.launch.block.filter(|&block| product(block) <= room.in_block as u128)
    }

    /// The kernel and the block that put about as many loads in flight as the memory needs.
    #[inline(always)]
    fn choose(&self, rows: usize, loaded_bytes: usize, context: LaunchContext) -> (Shape, u32) {
        let Tuning { full_block, long_block, kibibytes_in_flight, .. } = self.tuning;
        let (one_row, two_rows) = ((Shape::OneRow, full_block), (Shape::TwoRows, PAIRED_BLOCK));
        if self.launch.block.is_some() || self.launch.holds_inputs {
            return one_row;
        }
        if 2 * self.share(context) <= self.multiprocessors {
            return two_rows;
        }
        if rows <= WAVES_OF_A_SHORT_LAUNCH * self.multiprocessors * self.threads_per_multiprocessor
        {
            return one_row;
        }
        let in_flight = loaded_bytes * self.threads_per_multiprocessor;
        match in_flight.cmp(&(kibibytes_in_flight << 10)) {
            Ordering::Less if self.threads_per_multiprocessor > 0 => two_rows,
            // Compressed data comes faster than the memory's peak, and so can use every load.
            Ordering::Greater if !context.is_compressed => (Shape::OneRow, long_block),
            _ => one_row,
        }
    }
}
