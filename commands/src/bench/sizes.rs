//! Which lengths are measured, and in arrays how long.

use anyhow::Result;
use vecadd_arrays::{host_memory, measure, units};
use vecadd_host::Gpu;
use vecadd_host::element::Dtype;
use vecadd_host::probe::{free_memory_of, info_of};

/// Left for the pipeline's pool and for everything else.
const RESERVE: u128 = 256 << 20;

pub struct Sizes {
    pub lengths: Vec<usize>,
    /// Elements in each of the arrays that the windows rotate through.
    pub arena: usize,
    pub warnings: Vec<String>,
}

/// Lengths that were asked for must fit. The default ones are cut to those that do.
pub fn plan(asked: &[usize], dtype: Dtype, gpu: Option<&Gpu>, pins: bool) -> Result<Sizes> {
    let usable = |free: u128| free - RESERVE.min(free / 4);
    let triple = 3 * dtype.size() as u128;
    // Pinned arrays are a second copy. An integrated GPU's copy is in the same memory as those.
    let mut memories =
        vec![("host memory".into(), usable(host_memory::available()), 1 + u128::from(pins))];
    if let Some(gpu) = gpu {
        memories.push((
            format!("memory on {}", info_of(gpu)),
            usable(free_memory_of(gpu.ordinal())? as u128),
            if info_of(gpu).is_integrated { 2 + u128::from(pins) } else { 1 },
        ));
    }
    let longest =
        memories.iter().map(|(_, free, copies)| free / (triple * copies)).min().unwrap_or(0)
            as usize;

    let mut warnings = Vec::new();
    let mut lengths = asked.to_vec();
    if asked.is_empty() {
        lengths.extend((10..=28).step_by(2).map(|power| 1 << power));
        if let Some(cut) = lengths.iter().skip(1).position(|&len| len > longest) {
            warnings.push(format!(
                "{dtype}: lengths from {} do not fit in memory, and are left out",
                units::length(lengths[cut + 1])
            ));
            lengths.truncate(cut + 1);
        }
    }
    lengths.sort_unstable();
    lengths.dedup();
    let largest = lengths.last().copied().unwrap_or(0);
    for (memory, free, copies) in &memories {
        let what = format!("a benchmark of {} {dtype}", units::length(largest));
        host_memory::require_within(largest as u128 * triple * copies, *free, &what, memory)?;
    }

    let rotated =
        measure::footprint(gpu.map_or(0, |gpu| info_of(gpu).l2_size), true) / triple as usize;
    if rotated > longest {
        warnings.push(format!("{dtype}: memory is too short to rotate the inputs fully, so caches may flatter the figures"));
    }
    Ok(Sizes { lengths, arena: largest.max(rotated.min(longest)), warnings })
}
