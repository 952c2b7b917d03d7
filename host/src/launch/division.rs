//! Chooses a reduction's kernel, and how its rows divide among threads.

use super::configuration::{LaunchContext, ValidLaunch};
use super::tuning::spread_block;
use crate::base::knob;
use crate::error::{Error, ErrorKind, Result};
use vecadd_device::cpu::Entry;
use vecadd_device::tile::{Area, Handover, Reduction, Sizes, Span};
use vecadd_device::{Arguments, Geometry, Thread};

/// Warps for each multiprocessor that a launch keeps before its segments get more steps.
const FEWEST_WARPS: usize = 16;
/// With more, a launch's last warps would take long, with the memory half idle.
const MOST_STEPS: usize = 8;
/// Times that a launch fills the GPU before its runs get longer.
const FEWEST_WAVES: usize = 4;
/// For a function that loads its own element. A warp's loads then lie close enough to share the first-level cache.
const SHORT_RUN: usize = 16;
/// A run of this length pays for its own ticket, so its thread needs no team.
const LONG_RUN: usize = 64;
/// Of one launch. This bounds its scratch memory, where it has several rows.
const MOST_SEGMENTS: usize = 1 << 22;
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
    Packs { steps: u32 },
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
            () if is_streamed && context.has(packs) => packs,
            () if !context.has(runs) && context.has(singles) => singles,
            () => runs,
        };
        let at_most = |count: usize, most: usize| 1 << count.clamp(1, most).ilog2();
        let way = if std::ptr::eq(entry, packs) {
            let of_all_warps =
                sizes.step() as usize * multiprocessors * knob!("WARPS", FEWEST_WARPS);
            Way::Packs { steps: at_most(elements / of_all_warps, knob!("STEPS", MOST_STEPS)) }
        } else {
            let longest = if is_streamed { SHORT_RUN } else { sizes.longest_run() as usize };
            let run: u32 = at_most(
                elements / (knob!("WAVES", FEWEST_WAVES) * resident_threads),
                longest.min(area.columns.next_power_of_two()),
            );
            let in_row = area.columns.div_ceil(run as usize);
            let is_alone = run as usize >= LONG_RUN
                && area.rows.min(MOST_SEGMENTS / in_row) >= Thread::WARP as usize;
            Way::Runs {
                team: if is_alone {
                    1
                } else {
                    at_most(in_row.next_power_of_two(), Thread::WARP as usize)
                },
                run,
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
            Way::Packs { steps } => Span::in_packs::<F, T>(arguments, area, steps),
            Way::Runs { team, run } => Span::in_runs(area, team, run),
        };
        span.handover = self.handover;
        if self.handover != Handover::AtEnd {
            span.prefetched = (self.resident_threads * knob!("PREFETCH", 50) / 100) as u32;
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
    pub fn geometry(&self, span: &Span) -> Geometry {
        Geometry::covering(span.threads(), spread_block(span.threads(), self.multiprocessors))
    }
}
