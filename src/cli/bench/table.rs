//! The report as text: a table, then what it means.

use crate::cli::output::Report;
use std::fmt::{self, Display, Formatter};
use vecadd_tools::bench::{BenchReport, BreakEven, Ceilings, Conclusion, Row};
use vecadd_tools::problem::Exit;
use vecadd_tools::units::{grouped, length, rounded, time};

impl Report for BenchReport {
    const COMMAND: &str = "bench";

    fn exit(&self) -> Exit {
        Self::exit(self)
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (&self.machine.gpu, &self.machine.driver) {
            (Some(gpu), Some(driver)) => writeln!(f, "GPU: {}, {driver}", gpu.name)?,
            _ => writeln!(f, "No GPU was used: these are the CPU's rows alone.")?,
        }
        let cpu = &self.machine.cpu;
        writeln!(f, "CPU: {}, {} threads, {}", cpu.name, cpu.threads, cpu.instruction_set)?;
        for rows in self.by_dtype() {
            write!(f, "\n{:>13}  {:<23}", rows[0].dtype, "")?;
            writeln!(
                f,
                "{:>9}{:>8}{:>9}{:>9}{:>13}",
                "time", "spread", "GB/s", "of peak", "vs CPU loop"
            )?;
            for rows in rows.chunk_by(|x, y| x.length == y.length) {
                write_length(f, rows)?;
            }
        }
        if let Some(ceilings) = &self.ceilings {
            write_ceilings(f, ceilings)?;
        }
        writeln!(f, "\n{}", Verdict(self))?;
        self.conclusions.iter().try_for_each(|conclusion| write_conclusion(f, conclusion))
    }
}

fn write_length(f: &mut Formatter<'_>, rows: &[Row]) -> fmt::Result {
    let mut label = length(rows[0].length);
    for row in rows {
        let peak = row.percent_of_peak.map_or(String::new(), |percent| format!("{percent:.0}%"));
        write!(f, "{:>13}  {:<23}", std::mem::take(&mut label), row.contender.label())?;
        write!(
            f,
            "{:>9}{:>7.1}%{:>9}{peak:>9}",
            time(row.seconds),
            100.0 * row.spread,
            rounded(row.gb_per_s)
        )?;
        writeln!(
            f,
            "{:>12}×{}",
            rounded(row.speedup_over_cpu_loop),
            if row.mismatches > 0 { "  WRONG" } else { "" }
        )?;
    }
    Ok(())
}

fn write_ceilings(f: &mut Formatter<'_>, ceilings: &Ceilings) -> fmt::Result {
    write!(
        f,
        "\nCeilings in GB/s: a copy within the GPU {}",
        rounded(ceilings.device_copy_gb_per_s)
    )?;
    if let Some(link) = &ceilings.link {
        let [up, down, both] =
            [link.upload_gb_per_s, link.download_gb_per_s, link.link_floor_gb_per_s].map(rounded);
        write!(f, "; the link {up} up, {down} down, and {both} for an add's two up and one down")?;
    }
    writeln!(f, ".")
}

fn write_conclusion(f: &mut Formatter<'_>, conclusion: &Conclusion) -> fmt::Result {
    let opponents = [
        ("the CPU loop", &conclusion.against_cpu_loop),
        ("all CPU cores", &conclusion.against_all_cores),
    ];
    for (
        opponent,
        BreakEven {
            resident,
            with_pageable_transfers,
            with_pinned_transfers,
            adds_to_repay_transfers,
        },
    ) in opponents
    {
        let wins = |from: &Option<usize>| match from {
            Some(len) => format!("breaks even at {} elements", length(*len)),
            None => "does not break even".into(),
        };
        writeln!(f, "\nFor {}, against {opponent}:", conclusion.dtype)?;
        writeln!(f, "  With resident data, the GPU {}.", wins(resident))?;
        write!(f, "  With transfers, it {}", wins(with_pageable_transfers))?;
        if with_pinned_transfers.is_some() {
            write!(f, "; from pinned memory, it {}", wins(with_pinned_transfers))?;
        }
        write!(f, ".\n  At {} elements, ", length(conclusion.largest_length))?;
        match adds_to_repay_transfers {
            None => writeln!(f, "no number of adds on resident data repays the transfers.")?,
            Some(1) => writeln!(f, "the first add on resident data repays the transfers.")?,
            Some(adds) => writeln!(
                f,
                "{} adds on resident data repay the transfers.",
                grouped((*adds).into())
            )?,
        }
    }
    Ok(())
}

/// The lines that explain the exit code.
pub struct Verdict<'a>(pub &'a BenchReport);

impl Display for Verdict<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.rows.iter().filter(|row| row.mismatches > 0).count() {
            0 => write!(f, "Every row's output was verified.")?,
            wrong => write!(
                f,
                "WRONG: the output of {wrong} rows differs from the CPU reference. Run vecadd check."
            )?,
        }
        let Some(baseline) = &self.0.baseline else { return Ok(()) };
        let (slower, compared, file) =
            (baseline.slowdowns.len(), baseline.rows_compared, &baseline.file);
        write!(f, "\n{slower} of {compared} rows are slower than in {file}, beyond the noise.")?;
        if baseline.rows_not_measured > 0 {
            write!(f, " {} more of its rows were not measured.", baseline.rows_not_measured)?;
        }
        for difference in &baseline.hardware_differences {
            write!(f, "\n  The hardware differs: {difference}.")?;
        }
        for slowdown in &baseline.slowdowns {
            let (was, is) = (time(slowdown.baseline_seconds), time(slowdown.row.seconds));
            let (slower, allowed) = (slowdown.percent_slower, slowdown.percent_allowed);
            write!(
                f,
                "\n  SLOWER: {}: {is}, was {was} (+{slower:.0}%, with {allowed:.0}% allowed)",
                slowdown.row.name()
            )?;
        }
        Ok(())
    }
}
