//! Chooses a reduction's kernel, and how its rows divide among threads.

use super::configuration::{LaunchContext, ValidLaunch};
use super::tuning::spread_block;
use crate::base::knob;
use crate::error::{Error, ErrorKind, Result};
use vecadd_device::cpu::Entry;
use vecadd_device::tile::{Area, Handover, Reduction, Sizes, Span};
use vecadd_device::{Arguments, Geometry, Thread};

/// That take turns at a segment.
const MOST_WARPS: usize = 8;
/// Of a segment, each of which is one thread's to pass on.
const MOST_STEPS: usize = Thread::WARP as usize;
/// A GPU cannot start blocks for shorter rows fast enough, so each of many gets one warp.
const STEPS_OF_A_SHORT_ROW: usize = 4;
/// Times that a launch of teams fills the GPU before its runs get longer. With fewer, it would end unevenly.
const FEWEST_WAVES: usize = 4;
/// For a function that loads its own element. A warp's loads then lie close enough to share the first-level cache.
const SHORT_RUN: usize = 16;
/// A run of this length pays for its own ticket, so its thread needs no team.
const LONG_RUN: usize = 64;
/// Of one launch. This bounds its scratch memory, where it has several rows.
const MOST_SEGMENTS: usize = 1 << 20;
const MOST_THREADS: usize = 1 << 31;

/// A reduction's kernel, and what suits it.
pub struct Division {
    pub entry: &'static Entry,
    way: Way,
    multiprocessors: usize,
    resident_threads: usize,
    handover: Handover,
}

enum Way {
    Packs { steps: u32, warps: u32 },
    Runs { team: u32, run: u32 },
}

impl Division {
    /// `entries` are those of `Packs`, `Runs` and `Singles`. The area has elements.
    #[inline]
    pub fn new<F: Reduction<T>, T>(
        launch: &ValidLaunch,
        context: LaunchContext,
        arguments: F::Arguments,
        area: Area,
        [packs, runs, singles]: &'static [Entry; 3],
    ) -> Self {
        let (sizes, elements) = (const { Sizes::of::<F, T>() }, area.rows * area.columns);
        let (multiprocessors, resident_threads) =
            (launch.share(context), launch.resident_threads(context));
        // A shorter whole array is read again and again, and so from a cache.
        let mut is_streamed = false;
        arguments.for_each(&mut |it| {
            is_streamed |= it.extent.is_some_and(|array| array.len >= elements)
        });
        let is_few = elements <= resident_threads * knob!("FEW", 100) / 100;
        let entry = match () {
            () if is_few && context.has(singles) => singles,
            () if !is_streamed && context.has(runs) => runs,
            () if context.has(packs) => packs,
            () if context.has(singles) => singles,
            // It is not loaded, and the error will name it.
            () => {
                if is_streamed {
                    packs
                } else {
                    runs
                }
            }
        };
        let at_most = |count: usize, most: usize| 1u32 << count.clamp(1, most).ilog2();
        let way = if std::ptr::eq(entry, packs) {
            let in_row = area.columns.div_ceil(sizes.step() as usize).next_power_of_two();
            let steps = at_most(
                area.rows * in_row / (multiprocessors * knob!("BLOCKS", 1)),
                knob!("STEPS", 16),
            );
            match in_row <= knob!("SHORT", STEPS_OF_A_SHORT_ROW)
                && steps as usize == knob!("STEPS", 16)
            {
                true => Way::Packs { steps, warps: 1 },
                false => {
                    let warps = at_most(in_row, knob!("WARPS", MOST_WARPS));
                    Way::Packs { steps: steps.max(warps), warps }
                }
            }
        } else {
            let longest = if is_streamed { SHORT_RUN } else { sizes.longest_run() as usize };
            let run_for = |waves| {
                at_most(
                    elements / (waves * resident_threads),
                    longest.min(area.columns.next_power_of_two()),
                )
            };
            let in_row = |run: u32| area.columns.div_ceil(run as usize);
            let (alone, in_team) =
                (run_for(knob!("ALONE", 1)), run_for(knob!("WAVES", FEWEST_WAVES)));
            match alone as usize >= LONG_RUN
                && area.rows.min(MOST_SEGMENTS / in_row(alone)) >= Thread::WARP as usize
            {
                true => Way::Runs { team: 1, run: alone },
                false => Way::Runs {
                    team: at_most(in_row(in_team).next_power_of_two(), Thread::WARP as usize),
                    run: in_team,
                },
            }
        };
        // Blocks that wait for their turn would take places unevenly, which a heavy launch then keeps.
        let handover =
            if std::ptr::eq(entry, singles) { Handover::AtEnd } else { context.handover };
        Self { entry, way, multiprocessors, resident_threads, handover }
    }

    #[inline]
    pub fn span<F: Reduction<T>, T>(&self, arguments: F::Arguments, area: Area) -> Span {
        let mut span = match self.way {
            Way::Packs { steps, warps } => Span::in_packs::<F, T>(arguments, area, steps, warps),
            Way::Runs { team, run } => Span::in_runs(area, team, run),
        };
        span.handover = self.handover;
        if self.handover != Handover::AtEnd {
            span.prefetched = (self.resident_threads * knob!("PREFETCH", 33) / 100) as u32;
        }
        span
    }

    /// How many rows one launch takes, given the span of one.
    #[inline]
    pub fn rows_at_once(row: &Span) -> Result<usize> {
        if row.threads() > MOST_THREADS {
            let message = format!(
                "{} elements are too many for one row of such large values",
                row.area.columns
            );
            return Err(Error::new(ErrorKind::InvalidLaunch, message).note("reduce them in parts"));
        }
        let by_scratch =
            if row.segments() > 1 { MOST_SEGMENTS / row.segments() } else { usize::MAX };
        Ok(by_scratch.clamp(1, MOST_THREADS / row.threads()))
    }

    #[inline]
    pub fn geometry(&self, span: &Span, words: usize) -> Geometry {
        span.geometry(words, spread_block(span.threads(), self.multiprocessors))
    }
}
