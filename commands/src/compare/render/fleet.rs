//! A fleet's ranking as text.

use crate::cli::output::{Report, Shown};
use crate::compare::{FleetReport, Model, Named, RankedGpu};
use std::fmt::{self, Formatter};
use vecadd_arrays::units::rounded;
use vecadd_arrays::{Exit, escaped};

/// Of a long ranking, this many are shown at each end.
const SHOWN_AT_EACH_END: usize = 8;
const SPEEDS_IN_A_TREND: usize = 6;

impl Report for Shown<'_, FleetReport> {
    const COMMAND: &'static str = "compare";

    fn exit(&self) -> Exit {
        self.report.exit()
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let FleetReport {
            passed,
            reports,
            failed,
            slow,
            missing,
            other_drivers,
            unreadable,
            models,
        } = self.report;
        models.iter().try_for_each(|model| write_ranking(f, model, self.has_every_row))?;
        for (label, all) in
            [("FAILED", failed), ("SLOW", slow), ("MISSING", missing), ("DRIVER", other_drivers)]
        {
            for Named { file, host, ordinal, reason, .. } in all {
                let gpu = ordinal.map_or(String::new(), |ordinal| format!(" GPU {ordinal}"));
                writeln!(f, "{label} {host}{gpu} ({file}): {}", escaped(reason))?;
            }
        }
        unreadable
            .iter()
            .try_for_each(|it| writeln!(f, "UNREADABLE {}: {}", it.file, it.reason))?;
        let gpus: usize = models.iter().map(|model| model.gpus.len()).sum();
        write!(
            f,
            "{}: {gpus} GPUs in {reports} reports; ",
            if *passed { "PASSED" } else { "FAILED" }
        )?;
        let counts = [
            (failed.len(), "failed"),
            (slow.len(), "slow"),
            (missing.len(), "missing"),
            (other_drivers.len(), "with another driver"),
            (unreadable.len(), "unreadable"),
        ];
        writeln!(f, "{}", counts.map(|(count, what)| format!("{count} {what}")).join(", "))
    }
}

fn speed(gb_per_s: Option<f64>) -> String {
    gb_per_s.map_or("-".into(), rounded)
}

fn write_ranking(f: &mut Formatter<'_>, model: &Model, has_every_row: bool) -> fmt::Result {
    let Model { name, ecc, usual_gb_per_s, usual_link_gb_per_s, gpus, .. } = model;
    let ecc = if *ecc { "" } else { ", with no ECC" };
    let [memory, link] = [*usual_gb_per_s, *usual_link_gb_per_s].map(speed);
    writeln!(f, "{name}{ecc}: usually {memory} GB/s, and {link} GB/s on the link")?;
    let width = gpus.iter().map(|gpu| gpu.latest.host.len()).fold(4, usize::max).min(64);
    writeln!(f, "{:>6}  {:width$}{:>5}{:>8}{:>7}", "rank", "host", "GPU", "GB/s", "link")?;
    let hidden = SHOWN_AT_EACH_END..gpus.len().saturating_sub(SHOWN_AT_EACH_END);
    for (place, gpu @ RankedGpu { latest, .. }) in gpus.iter().enumerate() {
        if has_every_row || !hidden.contains(&place) {
            let [memory, link] = [latest.kernel_gb_per_s, latest.link_gb_per_s].map(speed);
            let (host, ordinal) = (&latest.host, latest.ordinal);
            writeln!(
                f,
                "{:>6}  {host:width$}{ordinal:>5}{memory:>8}{link:>7}{}",
                place + 1,
                trend(gpu).unwrap_or_default()
            )?;
        } else if place == hidden.start {
            writeln!(f, "{:>6}  {} more, which --all-rows shows", "", hidden.len())?;
        }
    }
    writeln!(f)
}

/// Its memory's first speed and its last few, and how its link has changed.
fn trend(gpu: &RankedGpu) -> Option<String> {
    let first = gpu.earlier.iter().find(|reading| reading.kernel_gb_per_s.is_some())?;
    let percent = 100.0 * (gpu.speeds().last()? / first.kernel_gb_per_s? - 1.0);
    let mut speeds = Vec::from_iter(gpu.speeds().map(rounded));
    if speeds.len() > SPEEDS_IN_A_TREND {
        speeds.splice(1..=speeds.len() - SPEEDS_IN_A_TREND + 1, ["…".into()]);
    }
    let since = escaped(first.time.as_deref().unwrap_or("its first report"));
    let link = first.link_gb_per_s.zip(gpu.latest.link_gb_per_s);
    let link = link.map(|(was, is)| format!("; link {:+.0}%", 100.0 * (is / was - 1.0)));
    Some(format!(
        "   {}, {percent:+.1}% since {since}{}",
        speeds.join(" → "),
        link.unwrap_or_default()
    ))
}
