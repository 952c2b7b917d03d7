//! The figures as tables: a short one of bandwidths, or every row.

use std::fmt::{self, Formatter};
use vecadd_commands::bench::Contender::{self, *};
use vecadd_commands::bench::{BenchReport, Row};
use vecadd_commands::shared::units::{length, rounded, time};

/// The short table's columns, each with the two lines of its heading.
const COLUMNS: [(Contender, &str, &str); 8] = [
    (Tuned, "GPU", "cold"),
    (TunedWarm, "GPU", "warm"),
    (TunedHolding, "GPU", "holding"),
    (Pageable, "host to", "host"),
    (CpuLoop, "CPU loop", "cold"),
    (CpuLoopWarm, "CPU loop", "warm"),
    (CpuAllCores, "all cores", "cold"),
    (CpuAllCoresWarm, "all cores", "warm"),
];

/// The GB/s of these lines, each of which is the rows of one case under a label.
fn write_bandwidths<'a>(
    f: &mut Formatter<'_>,
    title: &str,
    lines: impl Iterator<Item = (String, &'a [Row])> + Clone,
) -> fmt::Result {
    let find = |rows: &'a [Row], contender| rows.iter().find(|row| row.contender == contender);
    let is_measured =
        |column: &&(Contender, _, _)| lines.clone().any(|(_, rows)| find(rows, column.0).is_some());
    let columns: Vec<_> = COLUMNS.iter().filter(is_measured).collect();
    write!(f, "\n{title:<16}")?;
    columns.iter().try_for_each(|(_, upper, _)| write!(f, "{upper:>10}"))?;
    write!(f, "\n{:<16}", "GB/s")?;
    columns.iter().try_for_each(|(.., lower)| write!(f, "{lower:>10}"))?;
    for (label, rows) in lines.clone() {
        write!(f, "\n{label:>16}")?;
        for (contender, ..) in &columns {
            let figure =
                |row: &Row| if row.mismatches > 0 { "WRONG".into() } else { rounded(row.gb_per_s) };
            write!(f, "{:>10}", find(rows, *contender).map_or("-".into(), figure))?;
        }
    }
    writeln!(f)
}

fn by_length(series: &[Row]) -> impl Iterator<Item = &[Row]> + Clone {
    series.chunk_by(|x, y| x.length == y.length)
}

fn title(series: &[Row]) -> String {
    format!("{} {}", series[0].dtype, series[0].op)
}

/// Each operation at its largest length, as STREAM reports them.
pub fn write_summary(f: &mut Formatter<'_>, report: &BenchReport) -> fmt::Result {
    let largest = report.series().filter_map(|series| by_length(series).last());
    let lines: Vec<_> =
        largest.map(|rows| (format!("{} {}", length(rows[0].length), title(rows)), rows)).collect();
    write_bandwidths(f, "", lines.into_iter())
}

pub fn write_short(f: &mut Formatter<'_>, series: &[Row]) -> fmt::Result {
    write_bandwidths(
        f,
        &title(series),
        by_length(series).map(|rows| (length(rows[0].length), rows)),
    )
}

pub fn write_every_row(f: &mut Formatter<'_>, series: &[Row]) -> fmt::Result {
    write!(f, "\n{:>13}  {:<23}", title(series), "")?;
    writeln!(f, "{:>9}{:>8}{:>9}{:>9}{:>13}", "time", "spread", "GB/s", "of peak", "vs CPU loop")?;
    for rows in by_length(series) {
        let mut label = length(rows[0].length);
        for row in rows {
            let peak =
                row.percent_of_peak.map_or(String::new(), |percent| format!("{percent:.0}%"));
            let (speed, speedup) = (rounded(row.gb_per_s), rounded(row.speedup_over_cpu_loop));
            write!(f, "{:>13}  {:<23}", std::mem::take(&mut label), row.contender.label())?;
            write!(f, "{:>9}{:>7.1}%{speed:>9}{peak:>9}", time(row.seconds), 100.0 * row.spread)?;
            writeln!(f, "{speedup:>12}×{}", if row.mismatches > 0 { "  WRONG" } else { "" })?;
        }
    }
    Ok(())
}
