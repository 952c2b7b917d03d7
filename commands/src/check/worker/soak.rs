//! Keeps most of the GPU's memory full of changing data and under load, and counts errors.
//!
//! The memory is cut into slabs, which are visited in turn. A visit checks what the last one left, writes
//! a new pattern, and adds a fixed one to it. The sums are of integers, so an error in the add, or while the
//! slab waits, is still there to be found.

use super::patterns::{Checker, fill, filled, seed};
use crate::check::figures::{Figures, Flaw, Memory, Period, SoakFigures};
use crate::check::protocol::{Message, Parent};
use crate::shared::nvml::Sample;
use anyhow::Result;
use std::time::{Duration, Instant};
use vecadd_arrays::measure::KernelTimer;
use vecadd_arrays::units::add_gb_per_s;
use vecadd_host::probe::free_memory_of;
use vecadd_host::{DeviceArray, ErrorKind, Gpu};

/// Few, so that each visit is long beside the wait at its end. One more holds the fixed pattern.
const SLABS: usize = 15;
const PERIODS: u32 = 20;
/// Visits seed their patterns with their own numbers, which never get this far.
const STEP: usize = usize::MAX;

pub fn run(
    gpu: &Gpu,
    memory: Memory,
    duration: Duration,
    figures: &mut Figures,
    parent: &mut Parent,
) -> Result<Option<Flaw>> {
    parent.send(&Message::Alive)?;
    let start = Instant::now();
    let (timer, mut checker) = (KernelTimer::new(gpu)?, Checker::new(gpu)?);
    let free_bytes = free_memory_of(gpu.ordinal())?;
    let wanted = (free_bytes * memory.percent_to_soak()).div_ceil(100);
    let step = filled(gpu, wanted.div_ceil((SLABS + 1) * size_of::<u64>()).max(1), seed(STEP))?;
    let mut slabs = allocate_slabs(gpu, step.len())?;
    let (count, slab_bytes) = (slabs.len(), step.len() * size_of::<u64>());

    let so_far = |visits, errors| SoakFigures {
        seconds: start.elapsed().as_secs_f64(),
        bytes: (count + 1) * slab_bytes,
        free_bytes,
        passes: visits as f64 / count as f64,
        errors,
        timeline: Vec::new(),
    };
    let (mut visits, mut reported_errors) = (0, 0);
    while visits < count || start.elapsed() < duration {
        let (period_start, first_visit, mut adding_seconds) = (Instant::now(), visits, 0.0);
        while visits == first_visit
            || (period_start.elapsed() < duration / PERIODS && start.elapsed() < duration)
        {
            let slab = &mut slabs[visits % count];
            if let Some(earlier) = visits.checked_sub(count) {
                checker.check(slab, [seed(earlier), seed(STEP)])?;
            }
            fill(gpu, slab, seed(visits))?;
            adding_seconds += timer.in_one_batch(1, 3 * slab_bytes, &mut || {
                gpu.add_arrays_in_place(&mut *slab, &step)
            })?;
            visits += 1;
            parent.send(&Message::Alive)?;
        }
        let errors = checker.count()?.saturating_sub(reported_errors);
        reported_errors += errors;
        // Sent as it goes, since this process may die.
        figures.soak = Some(so_far(visits, reported_errors));
        parent.send(&Message::Measured(figures.clone()))?;
        let gb_per_s = add_gb_per_s((visits - first_visit) * slab_bytes, adding_seconds);
        parent.send(&Message::Soaked(Period {
            seconds: start.elapsed().as_secs_f64(),
            gb_per_s,
            errors,
            sensors: Sample::default(),
        }))?;
    }
    for last in visits - count..visits {
        checker.check(&slabs[last % count], [seed(last), seed(STEP)])?;
    }

    figures.soak = Some(so_far(visits, checker.count()?));
    checker.finish("the soak")
}

fn allocate_slabs(gpu: &Gpu, len: usize) -> Result<Vec<DeviceArray<u64>>> {
    let mut slabs = vec![gpu.zeros(len)?];
    while slabs.len() < SLABS {
        match gpu.zeros(len) {
            // Another process took the rest meanwhile. The finding on the coverage will say so.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => break,
            slab => slabs.push(slab?),
        }
    }
    Ok(slabs)
}
