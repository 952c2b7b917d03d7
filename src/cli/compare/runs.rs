//! Two saved runs of `bench`, side by side.

use crate::cli::output::{Report, Shown};
use std::fmt::{self, Formatter};
use vecadd_commands::bench::Comparison;
use vecadd_commands::compare::CompareReport;
use vecadd_commands::shared::Exit;
use vecadd_commands::shared::units::time;

const MISSING_ROWS_SHOWN: usize = 10;

impl Report for Shown<'_, CompareReport> {
    const COMMAND: &'static str = "compare";

    fn exit(&self) -> Exit {
        self.report.exit()
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.report;
        for (which, run) in [("old", &report.old), ("new", &report.new)] {
            let date =
                run.created.as_ref().map(|date| format!(", measured at {}", date.escape_debug()));
            writeln!(f, "{which}: {}{}", run.file, date.unwrap_or_default())?;
        }
        if let Some(label) = report.inputs.label() {
            writeln!(f, "both: {}", label.escape_debug())?;
        }
        let is_faster = |speed: f64, allowed: f64| speed > 1.0 + allowed / 100.0;
        let mut heading = Some(format!("\n{:<44}{:>10}{:>10}{:>9}\n", "", "old", "new", "speed"));
        for change in &report.changes {
            let (was, is) = (change.baseline_seconds, change.row.seconds);
            if self.has_every_row
                || change.is_slowdown()
                || is_faster(was / is, change.percent_allowed)
            {
                f.write_str(&heading.take().unwrap_or_default())?;
                writeln!(
                    f,
                    "{:<44}{:>10}{:>10}{:>8.2}×",
                    change.row.name(),
                    time(was),
                    time(is),
                    was / is
                )?;
            }
        }
        if !report.verified {
            write!(
                f,
                "\nWRONG: {} has rows whose output differs from the CPU reference.",
                report.new.file
            )?;
        }
        writeln!(f).and_then(|()| write_comparison(f, &report.baseline)).and_then(|()| writeln!(f))
    }
}

/// The lines that explain a comparison's exit code.
pub fn write_comparison(f: &mut Formatter<'_>, comparison: &Comparison) -> fmt::Result {
    let Comparison { file, rows_compared, rows_not_measured, rows_missing, slowdowns, .. } =
        comparison;
    write!(
        f,
        "{} of {rows_compared} rows are slower than in {file}, beyond the noise.",
        slowdowns.len()
    )?;
    if *rows_not_measured > 0 {
        write!(f, " {rows_not_measured} more of its rows were not measured.")?;
    }
    for difference in &comparison.hardware_differences {
        write!(f, "\n  The hardware differs: {difference}.")?;
    }
    for name in rows_missing.iter().take(MISSING_ROWS_SHOWN) {
        write!(f, "\n  MISSING: {name} was asked for, and could not be measured")?;
    }
    if rows_missing.len() > MISSING_ROWS_SHOWN {
        write!(
            f,
            "\n  MISSING: {} more, which --json lists",
            rows_missing.len() - MISSING_ROWS_SHOWN
        )?;
    }
    for slowdown in slowdowns {
        let (was, is) = (time(slowdown.baseline_seconds), time(slowdown.row.seconds));
        let (name, slower, allowed) =
            (slowdown.row.name(), slowdown.percent_slower, slowdown.percent_allowed);
        write!(
            f,
            "\n  SLOWER: {name}: {is}, was {was} (+{slower:.0}%, with {allowed:.0}% allowed)"
        )?;
    }
    Ok(())
}
