//! The report as text: the machine, the answer, the figures, and the verdict.

use super::{answer, table};
use crate::cli::compare::write_comparison;
use crate::cli::output::{Report, Shown};
use std::fmt::{self, Display, Formatter};
use vecadd_commands::bench::{BenchReport, Ceilings, GpuState};
use vecadd_commands::shared::Exit;
use vecadd_commands::shared::units::rounded;

impl Report for Shown<'_, BenchReport> {
    const COMMAND: &'static str = "bench";

    fn exit(&self) -> Exit {
        self.report.exit()
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (report, machine) = (self.report, &self.report.machine);
        match (&machine.gpu, &machine.driver) {
            (Some(gpu), Some(driver)) => writeln!(f, "GPU: {}, {driver}", gpu.name)?,
            _ => writeln!(f, "No GPU was used: these are the CPU's rows alone.")?,
        }
        report.gpu_state.iter().try_for_each(|state| write_state(f, state))?;
        let cpu = &machine.cpu;
        writeln!(f, "CPU: {}, {} threads, {}", cpu.name, cpu.threads, cpu.instruction_set)?;
        writeln!(f, "Measured at {}", report.created)?;
        report.inputs.label().iter().try_for_each(|label| writeln!(f, "Data: {label}"))?;

        let has_several = report.series().count() > 1;
        report.conclusions.iter().try_for_each(|conclusion| answer::write(f, conclusion))?;
        if self.has_every_row {
            report.series().try_for_each(|series| table::write_every_row(f, series))?;
        } else if !has_several {
            report.series().try_for_each(|series| table::write_short(f, series))?;
        }
        if has_several {
            table::write_summary(f, report)?;
        }
        writeln!(f, "\nCold data is in no cache. Warm data is the same arrays again and again.")?;
        if !self.has_every_row {
            writeln!(
                f,
                "--all-rows shows all {} rows, with times and spreads.",
                report.rows.len()
            )?;
        }
        report.ceilings.iter().try_for_each(|ceilings| write_ceilings(f, ceilings))?;
        writeln!(f, "\n{}", verdict(report))
    }
}

fn write_state(f: &mut Formatter<'_>, state: &GpuState) -> fmt::Result {
    write!(f, "     ECC {}", if state.ecc { "on" } else { "off" })?;
    let clocks = [
        ("cores", state.sm_clock_mhz.zip(state.max_sm_clock_mhz)),
        ("memory", state.memory_clock_mhz.zip(state.max_memory_clock_mhz)),
    ];
    for (part, clock) in clocks {
        clock.iter().try_for_each(|(seen, most)| write!(f, ", {part} at {seen} of {most} MHz"))?;
    }
    state.power_limit_watts.iter().try_for_each(|watts| write!(f, ", power limit {watts:.0} W"))?;
    writeln!(f)
}

fn write_ceilings(f: &mut Formatter<'_>, ceilings: &Ceilings) -> fmt::Result {
    write!(
        f,
        "Ceilings in GB/s: a copy within the GPU {}",
        rounded(ceilings.device_copy_gb_per_s)
    )?;
    if let Some(link) = &ceilings.link {
        let [up, down, both] =
            [link.upload_gb_per_s, link.download_gb_per_s, link.link_floor_gb_per_s].map(rounded);
        write!(f, "; the link {up} up, {down} down, and {both} for an add's two up and one down")?;
    }
    writeln!(f, ".")
}

/// The lines that explain the exit code.
pub fn verdict(report: &BenchReport) -> impl Display {
    fmt::from_fn(|f| {
        match report.rows.iter().filter(|row| row.mismatches > 0).count() {
            0 => write!(f, "Every row's output was verified.")?,
            wrong => write!(
                f,
                "WRONG: the output of {wrong} rows differs from the CPU reference. Run vecadd check."
            )?,
        }
        report
            .baseline
            .iter()
            .try_for_each(|baseline| writeln!(f).and_then(|()| write_comparison(f, baseline)))
    })
}
