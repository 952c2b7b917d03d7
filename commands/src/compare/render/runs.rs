//! Two saved runs of `bench`, side by side.

use crate::bench::{Change, Comparison, Verdict};
use crate::cli::output::{Report, Shown};
use crate::compare::CompareReport;
use std::fmt::{self, Formatter};
use vecadd_arrays::units::time;
use vecadd_arrays::{Exit, escaped};

const ROWS_SHOWN: usize = 10;

impl Report for Shown<'_, CompareReport> {
    const COMMAND: &'static str = "compare";

    fn exit(&self) -> Exit {
        self.report.exit()
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.report;
        for (which, run) in [("old", &report.old), ("new", &report.new)] {
            let date = run.created.as_ref().map(|date| format!(", measured at {}", escaped(date)));
            writeln!(f, "{which}: {}{}", run.file, date.unwrap_or_default())?;
        }
        if let Some(label) = report.inputs.label() {
            writeln!(f, "both: {}", escaped(&label))?;
        }
        let mut heading = Some(format!("\n{:<44}{:>10}{:>10}{:>9}\n", "", "old", "new", "speed"));
        for change in &report.changes {
            let (was, is) = (change.baseline_seconds, change.row.seconds);
            if self.has_every_row || matches!(change.verdict, Verdict::Slower | Verdict::Faster) {
                f.write_str(&heading.take().unwrap_or_default())?;
                writeln!(
                    f,
                    "{:<44}{:>10}{:>10}{:>8.2}×{}",
                    change.row.name(),
                    time(was),
                    time(is),
                    was / is,
                    if change.verdict == Verdict::Inconclusive { "  inconclusive" } else { "" }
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
        writeln!(f, "\n{}", comparison_lines(&report.baseline).join("\n"))
    }
}

/// The lines that explain a comparison's exit code.
pub fn comparison_lines(comparison: &Comparison) -> Vec<String> {
    let Comparison { file, rows_compared, slowdowns, speedups, inconclusive, .. } = comparison;
    let mut summary = format!(
        "{} of {rows_compared} rows are slower than in {file}, beyond the noise.",
        slowdowns.len()
    );
    if let count @ 1.. = speedups.len() {
        summary += &format!(" {count} are faster.");
    }
    if let count @ 1.. = inconclusive.len() {
        summary += &format!(" {count} are too noisy to judge: try bench --samples 30.");
    }
    if let count @ 1.. = comparison.rows_not_measured {
        summary += &format!(" {count} more of its rows were not measured.");
    }
    let describe = |change: &Change| {
        let (was, is) = (time(change.baseline_seconds), time(change.row.seconds));
        let (name, slower, allowed) =
            (change.row.name(), change.percent_slower, change.percent_allowed);
        format!("{name}: {is}, was {was} ({slower:+.0}%, with {allowed:.0}% allowed)")
    };
    let sentences =
        |differences: &[String]| differences.iter().map(|it| format!("{it}.")).collect();
    let missing = comparison
        .rows_missing
        .iter()
        .map(|name| format!("{name} was asked for, and could not be measured"));
    let mut lines = vec![summary];
    for (label, most, items) in [
        ("The hardware differs", usize::MAX, sentences(&comparison.hardware_differences)),
        ("The set-up differs", usize::MAX, sentences(&comparison.settings_differences)),
        ("MISSING", ROWS_SHOWN, missing.collect::<Vec<_>>()),
        ("FASTER", ROWS_SHOWN, speedups.iter().map(describe).collect()),
        ("INCONCLUSIVE", ROWS_SHOWN, inconclusive.iter().map(describe).collect()),
        ("SLOWER", usize::MAX, slowdowns.iter().map(describe).collect()),
    ] {
        let more = (items.len() > most)
            .then(|| format!("{} more, which --json lists", items.len() - most));
        let shown = items.into_iter().take(most).chain(more);
        lines.extend(shown.map(|item| format!("  {label}: {}", escaped(&item))));
    }
    lines
}
