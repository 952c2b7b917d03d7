//! Measures each operation on each type at each length.

use super::machine::{Machine, Watch};
use super::report::BenchReport;
use super::row::{Case, Row};
use super::saved::SavedRun;
use super::selection::Selection;
use super::sizes::{self, Sizes};
use super::warnings;
use anyhow::{Result, bail};
use std::collections::HashSet;
use std::time::Duration;
use vecadd_arrays::measure::Contender::{self, *};
use vecadd_arrays::measure::{self, Effort, Fixture, LONG_SECONDS, Op};
use vecadd_arrays::{NOT_COMPRESSED_WARNING, Progress, bad_input, units};
use vecadd_host::Gpu;
use vecadd_host::element::Dtype;
use vecadd_host::probe::LoadPlain;

const NOT_PINNED_WARNING: &str =
    "the system would not pin enough memory, so pinned rows and the link are left out";

/// Other work comes in bursts, so a row that seems slower is measured again after each of these pauses.
const PAUSES_IN_MILLISECONDS: [u64; 6] = [0, 50, 100, 200, 400, 800];
const SAMPLES_OF_A_SUSPECT: usize = 7;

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
    baseline.map_or(Ok(()), SavedRun::require_verified)?;
    let stages = plan(selection, gpu, baseline)?;
    let cases: HashSet<Case> = stages.iter().flat_map(Stage::cases).collect();
    if let Some(baseline) = baseline.filter(|old| !old.cases().any(|old| cases.contains(&old))) {
        return Err(baseline.nothing_in_common());
    }
    if !cases.iter().any(|case| Contender::all().any(|it| selection.has(it) && it.does(case.op))) {
        return Err(bad_input!("--only leaves no row to measure\n  change it, --op or --device"));
    }

    let (mut watch, effort) = (Watch::new(gpu), Effort::in_sweep(selection.fewest_samples));
    let mut report = BenchReport::new(Machine::describe(gpu)?, selection);
    let (task, mut done) = (progress.begin(cases.len() as u64), 0);
    for stage in &stages {
        report.warnings.extend_from_slice(&stage.sizes.warnings);
        task.describe(format!("{}: preparing", stage.dtype));
        let mut fixture = Fixture::new(
            stage.dtype,
            stage.sizes.arena,
            &selection.fill,
            gpu,
            selection.has(Pinned),
            load_plain,
        )?;
        let compressed = fixture.compressed_arrays();
        report.inputs.compressed |= compressed.contains(&true);
        baseline.map_or(Ok(()), |old| report.inputs.require_as_in(&old.inputs, &old.file))?;
        if selection.compress && compressed.contains(&false) {
            report.warnings.push(format!("{}: {NOT_COMPRESSED_WARNING}", stage.dtype));
        }
        if gpu.is_some() && selection.has(Pinned) && !fixture.can_run(Pinned) {
            report.warnings.push(format!("{}: {NOT_PINNED_WARNING}", stage.dtype));
        }
        if report.ceilings.is_none() {
            report.ceilings = fixture.ceilings(effort)?;
        }
        for case in stage.cases() {
            task.describe(format!("{} {}: {}", case.dtype, case.op, units::length(case.length)));
            let mut rows = measure_case(&mut fixture, case, selection, &mut watch)?;
            if let Some(baseline) = baseline {
                measure_suspects_again(&mut rows, baseline, |contenders| {
                    let fewest_samples = selection.fewest_samples.max(SAMPLES_OF_A_SUSPECT);
                    let suspects = Selection { contenders, fewest_samples, ..selection.clone() };
                    measure_case(&mut fixture, case, &suspects, &mut watch)
                })?;
            }
            report.add_case(rows);
            done += 1;
            task.reach(done);
        }
    }
    if report.rows.is_empty() {
        bail!(NOT_PINNED_WARNING);
    }
    report.conclude();
    report.warnings.extend(warnings::about(&report.rows, &watch.throttled_by()));
    report.machine.gpu_state = watch.state();
    if let Some(baseline) = baseline {
        let comparison =
            baseline.compare(&report.rows, &report.machine, |row| row.is_in(selection));
        report.baseline = Some(comparison.ok_or_else(|| baseline.nothing_in_common())?);
    }
    Ok(report)
}

/// Keeps each row's best figure, so a slowdown must show every time.
fn measure_suspects_again(
    rows: &mut [Row],
    baseline: &SavedRun,
    mut measure: impl FnMut(Vec<Contender>) -> Result<Vec<Row>>,
) -> Result<()> {
    let is_suspect = |row: &&Row| baseline.change(row).is_some_and(|change| change.is_suspect());
    for pause in PAUSES_IN_MILLISECONDS {
        let suspects = Vec::from_iter(rows.iter().filter(is_suspect).map(|row| row.contender));
        if suspects.is_empty() {
            break;
        }
        std::thread::sleep(Duration::from_millis(pause));
        let again = measure(suspects)?;
        for row in rows.iter_mut() {
            Row::of(row.contender, &again).into_iter().for_each(|other| row.keep_better(other));
        }
    }
    Ok(())
}

/// What was asked for; failing that, what the baseline has; failing that, the default.
fn plan(
    selection: &Selection,
    gpu: Option<&Gpu>,
    baseline: Option<&SavedRun>,
) -> Result<Vec<Stage>> {
    fn choose<T: Copy + Eq + std::hash::Hash>(
        asked: &[T],
        saved: impl Iterator<Item = T>,
        default: Option<T>,
    ) -> Vec<T> {
        let (mut seen, saved) = (HashSet::new(), saved.filter(|_| asked.is_empty()));
        let chosen: Vec<T> =
            asked.iter().copied().chain(saved).filter(|&it| seen.insert(it)).collect();
        if chosen.is_empty() { Vec::from_iter(default) } else { chosen }
    }
    let pins = gpu.is_some() && selection.has(Pinned);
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
        selection.fill.constants(dtype)?;
        let lengths = choose(&selection.sizes, of_type().map(|case| case.length), None);
        Ok(Stage { dtype, ops, sizes: sizes::plan(&lengths, dtype, gpu, pins)? })
    };
    choose(&selection.dtypes, saved().map(|case| case.dtype), Some(Dtype::F32))
        .into_iter()
        .map(stage)
        .collect()
}

fn measure_case(
    fixture: &mut Fixture,
    case: Case,
    selection: &Selection,
    watch: &mut Watch,
) -> Result<Vec<Row>> {
    fixture.choose(case.op);
    let mut contenders: Vec<_> = Contender::all()
        .filter(|&it| selection.has(it) && it.does(case.op) && fixture.can_run(it))
        .collect();
    // On one window the two loops are the same work, and the slowest of all, so it is done once.
    let shares_loop = fixture.has_one_window(case.length)
        && [CpuLoop, CpuLoopWarm].iter().all(|it| contenders.contains(it));
    contenders.retain(|&it| !(shares_loop && it == CpuLoopWarm));
    // Held inputs would crowd the others' data out of the cache, so that row goes last and alone.
    let (holding, others): (Vec<_>, Vec<_>) =
        contenders.iter().partition(|&&it| it == TunedHolding);
    let effort = Effort::in_sweep(selection.fewest_samples);
    let mut rows = measure_in_turn(fixture, case, &others, effort, watch)?;
    rows.extend(measure_in_turn(fixture, case, &holding, effort, watch)?);
    fixture.release_cache()?;
    if shares_loop {
        rows.push(Row { contender: CpuLoopWarm, ..rows[0].clone() });
        rows.sort_by_key(|row| row.contender);
    }
    Ok(rows)
}

fn measure_in_turn(
    fixture: &mut Fixture,
    case: Case,
    contenders: &[Contender],
    effort: Effort,
    watch: &mut Watch,
) -> Result<Vec<Row>> {
    let (mut long_runs, mut found) = (vec![0; contenders.len()], vec![None; contenders.len()]);
    let summaries = measure::sample_interleaved(contenders.len(), effort, |which, repeats| {
        let contender = contenders[which];
        // Long work on the host's clock is verified in its third sample, which saves running it again.
        if long_runs[which] == 2 && repeats == 1 && found[which].is_none() {
            let (mismatches, seconds) = fixture.verify(contender, case.length)?;
            found[which] = Some(mismatches);
            return Ok(seconds);
        }
        let seconds = fixture.time(contender, case.length, repeats)?;
        long_runs[which] += usize::from(seconds >= LONG_SECONDS && !contender.is_resident());
        if contender == Tuned {
            watch.poll();
        }
        Ok(seconds)
    })?;
    let rows = contenders.iter().zip(summaries).zip(found).map(|((&contender, summary), found)| {
        let mismatches = match found {
            Some(mismatches) => mismatches,
            None => fixture.verify(contender, case.length)?.0,
        };
        Ok(Row::new(case, contender, summary, fixture.clock(contender), mismatches))
    });
    rows.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the seconds that are kept, and how often it was measured again. The baseline took 1 s.
    fn kept_of(first: f64, later: &[f64]) -> (f64, usize) {
        let row = |contender, seconds| Row::made_up(contender, 8, seconds);
        let baseline = SavedRun::made_up(&[row(CpuLoop, 1.0), row(Tuned, 1.0)]);
        let (mut rows, mut rounds) = ([row(CpuLoop, first), row(Tuned, 1.0)], 0);
        measure_suspects_again(&mut rows, &baseline, |suspects| {
            assert_eq!(suspects, [CpuLoop]);
            rounds += 1;
            Ok(vec![row(CpuLoop, later[rounds - 1])])
        })
        .unwrap();
        (rows[0].seconds, rounds)
    }

    #[test]
    fn a_slowdown_stands_only_if_it_shows_every_time() {
        assert_eq!(kept_of(1.1, &[]), (1.1, 0));
        assert_eq!(kept_of(2.0, &[3.0, 1.1]), (1.1, 2));
        assert_eq!(kept_of(2.0, &[3.0, 1.9, 2.0, 2.0, 2.0, 2.0]), (1.9, 6));
    }
}
