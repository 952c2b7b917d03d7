//! Measures the GPU's memory and its link, by the benchmark's method, and verifies what was timed.

use super::protocol::{Figures, Flaw};
use crate::identity::Identity;
use crate::measure::{Effort, KernelTimer, Link};
use crate::units::{add_gb_per_s, rounded};
use crate::{data, measure};
use anyhow::Result;
use vecadd_host::internal::info_of;
use vecadd_host::{Gpu, verify};

/// On a card with a small L2, arrays are still long enough that the launch's cost is no matter.
const SHORTEST: usize = 1 << 23;
const LINK_LENGTH: usize = 1 << 23;

pub fn of_memory(gpu: &Gpu, identity: &Identity, figures: &mut Figures) -> Result<Option<Flaw>> {
    let len =
        SHORTEST.max(measure::footprint(info_of(gpu).l2_size, false) / (3 * size_of::<f32>()));
    let [a, b] = data::generate_pair::<f32>(len, |i| data::random_pair(4, i))?;
    let mut out = data::generate(len, |i| data::poison(a[i], b[i]))?;
    let (on_a, on_b, mut on_out) = (gpu.upload(&a)?, gpu.upload(&b)?, gpu.upload(&out)?);
    let (timer, add) =
        (KernelTimer::new(gpu)?, &mut || gpu.add_arrays_into(&on_a, &on_b, &mut on_out));
    let seconds = timer.median(Effort::FULL, 3 * size_of_val(&a[..]), add)?;
    figures.kernel_clock = Some(timer.clock());
    on_out.download_into(&mut out)?;

    let speed = add_gb_per_s(size_of_val(&a[..]), seconds);
    (figures.kernel_gb_per_s, figures.percent_of_peak) =
        (Some(speed), identity.percent_of_peak(speed));
    let too_slow = figures.floor_gb_per_s.filter(|&floor| speed < floor).map(|floor| {
        let (speed, floor) = (rounded(speed), rounded(floor));
        let advice = "see whether nvidia-smi shows other work, or a power or heat limit";
        Flaw::new(format!("{speed} GB/s is below the floor of {floor} GB/s; {advice}"), 0)
    });
    Ok(Flaw::of(&verify(&a, &b, &out)?, "the timed add").or(too_slow))
}

pub fn of_link(gpu: &Gpu, figures: &mut Figures) -> Result<Option<Flaw>> {
    let pin = |seed| {
        let mut buffer = gpu.pinned::<u32>(LINK_LENGTH)?;
        data::fill(&mut buffer, |i| data::hash(seed, i) as u32);
        Ok::<_, vecadd_host::Error>(buffer)
    };
    let mut pinned = [pin(5)?, pin(6)?, pin(7)?];
    let mut arrays = [gpu.zeros(LINK_LENGTH)?, gpu.zeros(LINK_LENGTH)?, gpu.upload(&pinned[0])?];
    let mut link = Link { gpu, arrays: &mut arrays, pinned: Some(&mut pinned) };
    figures.link = link.measure()?;
    let changed = link.corrupted_elements()?;
    Ok((changed > 0).then(|| Flaw::new(format!("{changed} elements changed in transfer"), changed)))
}
