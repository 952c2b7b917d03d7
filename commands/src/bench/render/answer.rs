//! The report's answer: how many times faster the GPU is, and from what size.

use super::page::Block;
use crate::bench::{BenchReport, Conclusion, Crossing, Row};
use vecadd_arrays::measure::Contender::{self, *};
use vecadd_arrays::units::{grouped, length, times_faster};

/// The rows of each line in the short table, and of each group in a chart: every length of a lone
/// series, or else the largest of each, as STREAM reports them.
pub fn main_cases(report: &BenchReport) -> Vec<&[Row]> {
    match report.series().count() {
        1 => Row::cases(&report.rows).collect(),
        _ => report.series().filter_map(|series| Row::cases(series).next_back()).collect(),
    }
}

pub fn case_name(row: &Row) -> String {
    format!("{} {} {}", length(row.length), row.dtype, row.op)
}

/// How many times faster the GPU is than `cpu`, without transfers and with them.
pub fn sentence(case: &[Row], cpu: Contender) -> Option<String> {
    let (cpu, opponent) =
        (Row::of(cpu, case)?, if cpu == CpuLoop { "the CPU loop" } else { "all CPU cores" });
    let ratio = |gpu| Row::of(gpu, case).map(|gpu| times_faster(cpu.seconds / gpu.seconds));
    let verdict = match (ratio(Tuned), ratio(Contender::with_transfers(cpu.op))) {
        (Some(without), Some(with)) => {
            format!("{without} than {opponent} without transfers, and {with} with them")
        }
        (Some(without), None) => format!("{without} than {opponent} without transfers"),
        (None, with) => format!("{} than {opponent} with transfers", with?),
    };
    Some(format!("At {} elements, the GPU is {verdict}.", length(cpu.length)))
}

pub fn break_evens(series: &[Row], conclusion: &Conclusion) -> Block {
    let Conclusion { op, dtype, largest_length, against_cpu_loop, against_all_cores, .. } =
        conclusion;
    let heading = [&format!("{dtype} {op} breaks even"), "with the CPU loop", "with all cores"];
    let mut rows = vec![heading.map(String::from).to_vec()];
    let cold = [CpuLoop, CpuAllCores];
    for (label, gpu, opponents) in [
        ("without transfers", Tuned, cold),
        ("the same, in warm caches", TunedWarm, [CpuLoopWarm, CpuAllCoresWarm]),
        ("with transfers", Contender::with_transfers(*op), cold),
        ("the same, from pinned memory", Pinned, cold),
    ] {
        if let [Some(first), Some(second)] = opponents.map(|cpu| Crossing::of(gpu, cpu, series)) {
            rows.push(vec![label.into(), in_words(first), in_words(second)]);
        }
    }
    let repaid = [against_cpu_loop, against_all_cores].map(|it| match it.adds_to_repay_transfers {
        None => "never".into(),
        Some(1) => "in 1 run".into(),
        Some(count) => format!("in {} runs", grouped(count.into())),
    });
    rows.push(
        [&[format!("transfers of {} are repaid", length(*largest_length))], &repaid[..]].concat(),
    );
    Block::Table(rows)
}

fn in_words(crossing: Crossing) -> String {
    match crossing {
        Crossing::Below(least) => format!("below {}", length(least)),
        Crossing::Between(lost, won) => format!("between {} and {}", length(lost), length(won)),
        Crossing::Above(greatest) => format!("above {}, if ever", length(greatest)),
    }
}
