//! Measures the GPU's memory and its link, by the benchmark's method, and verifies what was timed.

use super::patterns::{Checker, filled, seed};
use crate::check::figures::{Figures, Flaw};
use crate::check::protocol::{Load, Message, Parent};
use crate::shared::Identity;
use anyhow::Result;
use vecadd_arrays::Fill;
use vecadd_arrays::measure::{Effort, KernelTimer, Link};
use vecadd_arrays::units::{add_gb_per_s, rounded};
use vecadd_arrays::{data, measure};
use vecadd_host::element::Dtype;
use vecadd_host::probe::info_of;
use vecadd_host::{ErrorKind, Gpu};

/// On a card with a small L2, arrays are still long enough that the launch's cost is no matter.
const FEWEST_BYTES: usize = 32 << 20;
const LINK_BYTES: usize = 32 << 20;

pub fn of_memory(
    gpu: &Gpu,
    identity: &Identity,
    figures: &mut Figures,
    parent: &mut Parent,
) -> Result<Option<Flaw>> {
    let len =
        FEWEST_BYTES.max(measure::footprint(info_of(gpu).l2_size, false) / 3) / size_of::<u64>();
    let (bytes, mut checker) = (len * size_of::<u64>(), Checker::new(gpu)?);
    let (a, b, mut out) =
        (filled(gpu, len, seed(0))?, filled(gpu, len, seed(1))?, filled(gpu, len, seed(2))?);
    let (timer, add) = (KernelTimer::new(gpu)?, &mut || gpu.add_arrays_into(&a, &b, &mut out));
    let speed = add_gb_per_s(bytes, timer.median(Effort::FULL, 3 * bytes, add)?);
    parent.show_load(Load::Memory, || add().and_then(|()| gpu.synchronize()))?;
    checker.check(&out, [seed(0), seed(1)])?;

    figures.kernel_clock = Some(timer.clock());
    (figures.kernel_gb_per_s, figures.percent_of_peak) =
        (Some(speed), identity.percent_of_peak(speed));
    let too_slow = figures.floor_gb_per_s.filter(|&floor| speed < floor).map(|floor| {
        Flaw::new(
            format!("{} GB/s is below the floor of {} GB/s", rounded(speed), rounded(floor)),
            0,
        )
    });
    Ok(checker.finish("the timed add")?.or(too_slow))
}

pub fn of_link(gpu: &Gpu, figures: &mut Figures, parent: &mut Parent) -> Result<Option<Flaw>> {
    let [first, second] = Fill::Random.inputs(Dtype::U64, LINK_BYTES / size_of::<u64>(), 5)?;
    let pin = || {
        let [mut a, mut b] = [gpu.pinned(LINK_BYTES)?, gpu.pinned(LINK_BYTES)?];
        data::copy(&first, &mut a);
        data::copy(&second, &mut b);
        Ok::<_, vecadd_host::Error>([a, b, gpu.pinned(LINK_BYTES)?])
    };
    let mut pinned = match pin() {
        Ok(buffers) => Some(buffers),
        Err(error) if error.kind() != ErrorKind::OutOfMemory => return Err(error.into()),
        Err(refusal) => {
            let refusal = refusal.to_string();
            let cause = refusal.lines().next().unwrap_or_default();
            parent.send(&Message::CannotPin(format!(
                "the link's speed needs pinned memory ({cause})"
            )))?;
            None
        }
    };
    let mut arrays = [gpu.upload(&first)?, gpu.zeros(LINK_BYTES)?, gpu.upload(&first)?];
    let timer = KernelTimer::new(gpu)?;

    parent.ask(&Message::WantsLink)?;
    let mut link = Link { gpu, arrays: &mut arrays, pinned: pinned.as_mut() };
    figures.link = link.measure(&timer, Effort::QUICK)?;
    let source = link.pinned.as_ref().map_or(&first[..], |[first, ..]| first);
    parent.show_load(Load::Link, || link.arrays[0].upload_from(source))?;
    let changed = link.corrupted_elements(Dtype::U32)?;
    parent.send(&Message::DoneWithLink)?;
    Ok((changed > 0).then(|| Flaw::new(format!("{changed} elements changed in transfer"), changed)))
}
