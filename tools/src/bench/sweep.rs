//! Measures each type at each length.

use super::baseline::Baseline;
use super::machine::{Machine, Throttle};
use super::report::BenchReport;
use super::rig::{Arenas, Rig};
use super::row::Row;
use super::{conclusions, contender, sizes, warnings};
use crate::progress::Progress;
use crate::{measure, units};
use anyhow::Result;
use vecadd_host::internal::Dtype;
use vecadd_host::{Gpu, with_dtype};

/// What to measure. An empty list means the baseline's, or the default.
pub struct Selection {
    pub sizes: Vec<usize>,
    pub dtype: Vec<Dtype>,
}

pub fn sweep(
    options: &Selection,
    gpu: Option<&Gpu>,
    baseline: Option<&Baseline>,
    progress: &dyn Progress,
) -> Result<BenchReport> {
    let mut dtypes = options.dtype.clone();
    if dtypes.is_empty() {
        dtypes = baseline.map_or(vec![Dtype::F32], Baseline::dtypes);
    }
    let mut plans: Vec<(Dtype, sizes::Sizes)> = Vec::new();
    for dtype in dtypes {
        let asked = baseline
            .filter(|_| options.sizes.is_empty())
            .map_or(options.sizes.clone(), |old| old.lengths(dtype));
        if plans.iter().all(|(planned, _)| *planned != dtype) {
            plans.push((dtype, sizes::plan(&asked, dtype, gpu)?));
        }
    }
    let cases =
        || plans.iter().flat_map(|(dtype, sizes)| sizes.lengths.iter().map(|&len| (*dtype, len)));
    baseline.map_or(Ok(()), |baseline| baseline.require_overlap(cases()))?;

    let mut throttle = Throttle::watch(gpu);
    let mut report = BenchReport::new(Machine::describe(gpu)?);
    let mut done = 0;
    let bar = progress.begin(cases().count() as u64);
    for (dtype, sizes) in &plans {
        report.warnings.extend_from_slice(&sizes.warnings);
        bar.describe(format!("{dtype}: preparing"));
        let mut rig: Box<dyn Rig> =
            with_dtype!(*dtype, T => Box::new(Arenas::<T>::new(gpu, sizes.arena)?));
        if report.ceilings.is_none() {
            report.ceilings = rig.ceilings()?;
        }
        for &len in &sizes.lengths {
            bar.describe(format!("{dtype}: {}", units::length(len)));
            let mut measure = || measure_length(&mut *rig, *dtype, len, &mut throttle);
            let mut rows = measure()?;
            if baseline
                .is_some_and(|baseline| rows.iter().any(|row| baseline.slowdown(row).is_some()))
            {
                // A slowdown must show twice: one burst of other work is not a regression.
                rows = rows
                    .into_iter()
                    .zip(measure()?)
                    .map(|(first, second)| first.better(second))
                    .collect();
            }
            report.add_rows(rows);
            done += 1;
            bar.reach(done);
        }
    }
    report.conclusions =
        plans.iter().filter_map(|(dtype, _)| conclusions::draw(*dtype, &report.rows)).collect();
    report.warnings.extend(warnings::about(&report.rows, &throttle.reasons()));
    if let Some(baseline) = baseline {
        report.baseline = Some(baseline.compare(&report.rows, &report.machine)?);
    }
    Ok(report)
}

fn measure_length(
    rig: &mut dyn Rig,
    dtype: Dtype,
    len: usize,
    throttle: &mut Throttle,
) -> Result<Vec<Row>> {
    let contenders = rig.contenders();
    let summaries =
        measure::sample_interleaved(contenders.len(), measure::Effort::FULL, |which, repeats| {
            let seconds = rig.time(contenders[which], len, repeats);
            if contenders[which] == contender::Contender::Tuned {
                throttle.poll();
            }
            seconds
        })?;
    let measured = contenders.into_iter().zip(summaries);
    measured
        .map(|(contender, summary)| {
            Ok(Row::new(contender, dtype, len, summary, rig.mismatches(contender, len)?))
        })
        .collect()
}
