//! Keeps most of the GPU's memory full of changing data and under load, and counts errors.
//!
//! The memory is cut into slabs, which are visited in turn. A visit verifies what the last one
//! left, uploads new data, and adds a step to it many times. The sums are of integers, so an
//! error in any of those adds, or while the slab waits, is still there to be found.

use super::protocol::{Figures, Flaw, SoakFigures};
use crate::data::{self, hash};
use anyhow::Result;
use std::time::{Duration, Instant};
use vecadd_host::internal::{free_memory_of, verify_against, zeroed_vec};
use vecadd_host::{DeviceArray, ErrorKind, Gpu};

const PERCENT_OF_FREE_MEMORY: usize = 90;
const LARGEST_SLAB: usize = 256 << 20;
const FEWEST_SLABS: usize = 16;
/// Odd, so that no bit of the step is multiplied away.
const ADDS_A_VISIT: u64 = 63;
/// Visits seed their data with their own numbers, which never get this far.
const STEP_SEED: u64 = u64::MAX;

/// Calls `show_life` after each step, so that a stall can be told from a long soak.
pub fn run(
    gpu: &Gpu,
    duration: Duration,
    figures: &mut Figures,
    mut show_life: impl FnMut() -> Result<()>,
) -> Result<Option<Flaw>> {
    show_life()?;
    let room = free_memory_of(gpu.ordinal())? / 100 * PERCENT_OF_FREE_MEMORY;
    let len = LARGEST_SLAB.min(room / FEWEST_SLABS).div_ceil(size_of::<u64>()).max(1);
    let mut host = zeroed_vec::<u64>(len)?;
    data::fill(&mut host, |i| hash(STEP_SEED, i));
    let step = gpu.upload(&host)?;
    let mut slabs: Vec<DeviceArray<u64>> = vec![gpu.zeros(len)?];
    while (slabs.len() + 2) * size_of_val(&host[..]) <= room {
        match gpu.zeros(len) {
            // Another process took the rest meanwhile.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => break,
            slab => slabs.push(slab?),
        }
    }

    let (start, count) = (Instant::now(), slabs.len());
    let (mut errors, mut first_failure, mut filled) = (0, None, 0);
    // Each fill is verified one lap later, so after the time is up there is a lap to go.
    let mut visit = 0;
    while visit < filled + count {
        let slab = &mut slabs[visit % count];
        if let Some(earlier) = visit.checked_sub(count) {
            slab.download_into(&mut host)?;
            let inputs =
                |i| (hash(earlier as u64, i), hash(STEP_SEED, i).wrapping_mul(ADDS_A_VISIT));
            let found = verify_against(&host, inputs);
            errors += found.mismatches;
            first_failure =
                first_failure.or_else(|| Flaw::of(&found, format_args!("slab {}", visit % count)));
        }
        if visit < count || (visit == filled && start.elapsed() < duration) {
            data::fill(&mut host, |i| hash(visit as u64, i));
            slab.upload_from(&host)?;
            (0..ADDS_A_VISIT).try_for_each(|_| gpu.add_arrays_in_place(&mut *slab, &step))?;
            filled += 1;
        }
        show_life()?;
        visit += 1;
    }

    let (seconds, bytes) = (start.elapsed().as_secs_f64(), (count + 1) * size_of_val(&host[..]));
    figures.soak =
        Some(SoakFigures { seconds, bytes, passes: filled as f64 / count as f64, errors });
    Ok(first_failure.map(|first| Flaw {
        message: format!("{errors} errors in all; the first were {}", first.message),
        mismatches: errors,
        ..first
    }))
}
