//! Measures each operation on each type at each length.

use super::contender::Contender;
use super::fixture::{self, Fixture};
use super::machine::{Machine, Watch};
use super::op::Op;
use super::report::BenchReport;
use super::row::{Case, Row};
use super::saved::SavedRun;
use super::selection::Selection;
use super::sizes::{self, Sizes};
use super::warnings;
use crate::shared::measure::{self, Effort};
use crate::shared::{NOT_COMPRESSED_WARNING, Progress, bad_input, units};
use anyhow::Result;
use vecadd_host::base::Dtype;
use vecadd_host::probe::LoadPlain;
use vecadd_host::{Gpu, with_dtype};

/// What is measured on the arrays of one type.
struct Stage {
    dtype: Dtype,
    ops: Vec<Op>,
    sizes: Sizes,
}

impl Stage {
    fn cases(&self) -> impl Iterator<Item = Case> {
        let lengths = move |op| {
            self.sizes.lengths.iter().map(move |&length| Case { op, dtype: self.dtype, length })
        };
        self.ops.iter().copied().flat_map(lengths)
    }
}

pub fn sweep(
    selection: &Selection,
    gpu: Option<&Gpu>,
    load_plain: LoadPlain,
    baseline: Option<&SavedRun>,
    progress: &dyn Progress,
) -> Result<BenchReport> {
    let gpu = gpu.map(|gpu| gpu.with_compression(selection.compress));
    let gpu = gpu.as_ref();
    let stages = plan(selection, gpu, baseline)?;
    let cases = || stages.iter().flat_map(Stage::cases);
    if let Some(baseline) =
        baseline.filter(|old| !old.cases().any(|old| cases().any(|case| case == old)))
    {
        return Err(baseline.nothing_in_common());
    }

    let mut watch = Watch::new(gpu);
    let mut report = BenchReport::new(Machine::describe(gpu)?);
    report.inputs.fill = selection.fill.to_string();
    let (task, mut done) = (progress.begin(cases().count() as u64), 0);
    for stage in &stages {
        report.warnings.extend_from_slice(&stage.sizes.warnings);
        task.describe(format!("{}: preparing", stage.dtype));
        let mut fixture =
            fixture::prepare(stage.dtype, gpu, load_plain, stage.sizes.arena, &selection.fill)?;
        let compressed = fixture.compressed_arrays();
        report.inputs.compressed |= compressed.contains(&true);
        baseline.map_or(Ok(()), |old| report.inputs.require_as_in(&old.inputs, &old.file))?;
        if selection.compress && compressed.contains(&false) {
            report.warnings.push(format!("{}: {NOT_COMPRESSED_WARNING}", stage.dtype));
        }
        if report.ceilings.is_none() {
            report.ceilings = fixture.ceilings()?;
        }
        for case in stage.cases() {
            task.describe(format!("{} {}: {}", case.dtype, case.op, units::length(case.length)));
            let mut rows = measure_case(&mut *fixture, case, &mut watch)?;
            let is_slower = |row: &Row| {
                baseline.and_then(|old| old.change(row)).is_some_and(|it| it.is_slowdown())
            };
            if rows.iter().any(is_slower) {
                // A slowdown must show twice: one burst of other work is not a regression.
                let again = measure_case(&mut *fixture, case, &mut watch)?;
                rows = rows
                    .into_iter()
                    .zip(again)
                    .map(|(first, second)| first.better(second))
                    .collect();
            }
            report.add_case(rows);
            done += 1;
            task.reach(done);
        }
    }
    report.conclude();
    report.warnings.extend(warnings::about(&report.rows, &watch.throttled_by()));
    report.gpu_state = watch.state();
    if let Some(baseline) = baseline {
        let comparison =
            baseline.compare(&report.rows, &report.machine.hardware(), |row| row.is_in(selection));
        report.baseline = Some(comparison.ok_or_else(|| baseline.nothing_in_common())?);
    }
    Ok(report)
}

/// What was asked for; failing that, what the baseline has; failing that, the default.
fn plan(
    selection: &Selection,
    gpu: Option<&Gpu>,
    baseline: Option<&SavedRun>,
) -> Result<Vec<Stage>> {
    fn choose<T: Copy + PartialEq>(
        asked: &[T],
        saved: impl Iterator<Item = T>,
        default: Option<T>,
    ) -> Vec<T> {
        let mut chosen = Vec::new();
        for item in asked.iter().copied().chain(saved.filter(|_| asked.is_empty())) {
            if !chosen.contains(&item) {
                chosen.push(item);
            }
        }
        if chosen.is_empty() { Vec::from_iter(default) } else { chosen }
    }
    let is_asked_for = |case: &Case| selection.ops.is_empty() || selection.ops.contains(&case.op);
    let saved = || baseline.into_iter().flat_map(SavedRun::cases).filter(is_asked_for);
    let stage = |dtype: Dtype| {
        let of_type = || saved().filter(move |case| case.dtype == dtype);
        let ops = choose(&selection.ops, of_type().map(|case| case.op), Some(Op::Add));
        if let Some(op) = ops.iter().find(|op| !op.takes(dtype)) {
            return Err(bad_input!(
                "{op} takes f32 and f64, and not {dtype}\n  change --op or --dtype"
            ));
        }
        with_dtype!(dtype, T => selection.fill.constants::<T>().map(drop))?;
        let lengths = choose(&selection.sizes, of_type().map(|case| case.length), None);
        Ok(Stage { dtype, ops, sizes: sizes::plan(&lengths, dtype, gpu)? })
    };
    choose(&selection.dtypes, saved().map(|case| case.dtype), Some(Dtype::F32))
        .into_iter()
        .map(stage)
        .collect()
}

fn measure_case(fixture: &mut dyn Fixture, case: Case, watch: &mut Watch) -> Result<Vec<Row>> {
    fixture.choose(case.op);
    // Held inputs would crowd the others' data out of the cache, so that row goes last and alone.
    let (holding, others): (Vec<_>, Vec<_>) = fixture
        .contenders()
        .into_iter()
        .partition(|&contender| contender == Contender::TunedHolding);
    let mut rows = Vec::new();
    for contenders in [others, holding] {
        let summaries =
            measure::sample_interleaved(contenders.len(), Effort::FULL, |which, repeats| {
                let seconds = fixture.time(contenders[which], case.length, repeats);
                if contenders[which] == Contender::Tuned {
                    watch.poll();
                }
                seconds
            })?;
        for (contender, summary) in contenders.into_iter().zip(summaries) {
            let mismatches = fixture.mismatches(contender, case.length)?;
            rows.push(Row::new(case, contender, summary, fixture.clock(contender), mismatches));
        }
    }
    fixture.release_cache()?;
    Ok(rows)
}
