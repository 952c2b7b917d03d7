//! The figures as tables: a short one, or every row.

use super::answer::case_name;
use super::page::Block;
use crate::bench::Row;
use vecadd_arrays::measure::Contender::{self, *};
use vecadd_arrays::units::{rounded, time, times_faster};

type Cell = fn(&Row) -> Option<String>;

const TIME: Cell = |row| Some(time(row.seconds));
const SPEED: Cell = |row| Some(rounded(row.gb_per_s));
const SHARE: Cell = |row| Some(format!("{:.0}%", row.percent_of_peak?));
const RATIO: Cell = |row| {
    row.speedup_over_cpu_loop
        .filter(|_| !matches!(row.contender, CpuLoop | CpuLoopWarm))
        .map(times_faster)
};

/// A column that has no figure is left out, and so is a table that has none.
fn table(heading: &[&str], lines: Vec<Vec<Option<String>>>) -> Option<Block> {
    let has_figure = |&column: &usize| lines.iter().any(|line| line[column].is_some());
    let columns: Vec<usize> = (0..heading.len()).filter(has_figure).collect();
    let mut rows = vec![columns.iter().map(|&column| heading[column].into()).collect()];
    for line in &lines {
        rows.push(columns.iter().map(|&column| line[column].clone().unwrap_or_default()).collect());
    }
    (columns.len() > 1).then_some(Block::Table(rows))
}

pub fn short(cases: &[&[Row]]) -> Option<Block> {
    let line = |case: &&[Row]| {
        let with_transfers = Contender::with_transfers(case[0].op);
        let cpu_speed: Cell = if Row::of(Tuned, case).is_some() { |_| None } else { SPEED };
        let cells = [
            (CpuLoop, TIME),
            (CpuLoop, cpu_speed),
            (CpuAllCores, TIME),
            (CpuAllCores, cpu_speed),
            (Tuned, TIME),
            (Tuned, SPEED),
            (Tuned, SHARE),
            (Tuned, RATIO),
            (with_transfers, TIME),
            (with_transfers, RATIO),
        ];
        let cells = cells.map(|(contender, cell)| Row::of(contender, case).and_then(cell));
        [Some(case_name(&case[0]))].into_iter().chain(cells).collect()
    };
    let heading =
        "|CPU loop|GB/s|all cores|GB/s|GPU|GB/s|of peak|vs the loop|with transfers|vs the loop";
    table(&Vec::from_iter(heading.split('|')), cases.iter().map(line).collect())
}

/// With a wrong result anywhere, no row is given a ratio.
pub fn in_full<'a>(rows: impl Iterator<Item = &'a Row>, is_verified: bool) -> Option<Block> {
    let line = |row: &Row| {
        vec![
            Some(format!("{}, {}", case_name(row), row.contender.label())),
            TIME(row),
            row.least_seconds.map(time),
            row.greatest_seconds.map(time),
            Some(format!("{:.1}%", 100.0 * row.spread)),
            SPEED(row),
            SHARE(row),
            RATIO(row).filter(|_| is_verified),
            (row.mismatches > 0).then(|| "WRONG".into()),
        ]
    };
    let heading =
        ["", "time", "least", "greatest", "spread", "GB/s", "of peak", "vs the loop", "output"];
    table(&heading, rows.map(line).collect())
}
