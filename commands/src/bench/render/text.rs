//! The report as text or Markdown: the machine, the answer, the figures, and the verdict.

use super::page::{self, Block};
use super::{answer, table};
use crate::bench::{BenchReport, GpuState};
use crate::cli::output::{Report, Shown};
use crate::compare::render::runs::comparison_lines;
use std::fmt::{self, Formatter};
use vecadd_arrays::Exit;
use vecadd_arrays::measure::Contender::{CpuAllCores, CpuLoop};
use vecadd_arrays::measure::{Ceilings, Op};
use vecadd_arrays::units::rounded;

const WRONG_ROWS_SHOWN: usize = 10;

impl Report for Shown<'_, BenchReport> {
    const COMMAND: &'static str = "bench";

    fn exit(&self) -> Exit {
        self.report.exit()
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&page::to_text(&blocks(self)))
    }
}

/// It has the warnings too, since it is read apart from standard error.
pub fn markdown(shown: &Shown<BenchReport>) -> String {
    let warnings =
        shown.report.warnings.iter().map(|it| Block::Lines(vec![format!("Warning: {it}")]));
    page::to_markdown(&Vec::from_iter(blocks(shown).into_iter().chain(warnings)))
}

fn blocks(&Shown { report, has_every_row }: &Shown<BenchReport>) -> Vec<Block> {
    let mut blocks = vec![Block::Lines(set_up(report))];
    if report.verified {
        blocks.extend(figures(report, has_every_row));
    } else if has_every_row {
        blocks.extend(table::in_full(report.rows.iter(), false));
    } else {
        let wrong = report.rows.iter().filter(|row| row.mismatches > 0);
        blocks.extend(table::in_full(wrong.take(WRONG_ROWS_SHOWN), false));
    }
    blocks.push(Block::Lines(verdict(report)));
    blocks
}

fn figures(report: &BenchReport, has_every_row: bool) -> Vec<Block> {
    let (cases, is_one_series) = (answer::main_cases(report), report.series().count() == 1);
    let largest = cases.last().filter(|_| is_one_series);
    let sentences = [CpuLoop, CpuAllCores].map(|cpu| answer::sentence(largest?, cpu));
    let sentences = Vec::from_iter(sentences.into_iter().flatten());
    let mut blocks = Vec::from_iter((!sentences.is_empty()).then_some(Block::Lines(sentences)));

    let short = table::short(&cases).filter(|_| !has_every_row);
    let is_short = short.is_some();
    blocks.extend(short.or_else(|| table::in_full(report.rows.iter(), true)));
    for series in report.series().filter(|_| is_one_series || has_every_row) {
        let kind = (series[0].op, series[0].dtype);
        let conclusion = report.conclusions.iter().find(|it| (it.op, it.dtype) == kind);
        blocks.extend(conclusion.map(|conclusion| answer::break_evens(series, conclusion)));
    }

    let mut notes =
        vec!["Each time is a median, on data that is in no cache unless it is called warm.".into()];
    if report.rows.iter().any(|row| (row.op, row.contender) == (Op::Dot, CpuLoop)) {
        notes.push("Dot's loop is the reference, built for any processor. It sums in pairs, as the GPU does.".into());
    }
    notes.extend(report.ceilings.iter().flat_map(ceilings));
    notes.extend(is_short.then(|| format!("--all-rows shows all {} rows.", report.rows.len())));
    blocks.push(Block::Lines(notes));
    blocks
}

fn set_up(report: &BenchReport) -> Vec<String> {
    let machine = &report.machine;
    let mut lines = vec![match (&machine.gpu, &machine.driver) {
        (Some(gpu), Some(driver)) => format!("GPU: {}, {driver}", gpu.name),
        (Some(gpu), None) => format!("GPU: {}", gpu.name),
        _ => "No GPU was used: these are the CPU's rows alone.".into(),
    }];
    lines.extend(machine.gpu_state.as_ref().map(state));
    let built_for = machine.cpu.loop_instruction_set.replace("baseline", "any processor");
    lines
        .push(format!("CPU: {}; the loop has one core, and is built for {built_for}", machine.cpu));
    lines.extend(report.created.iter().map(|date| format!("Measured at {date}")));
    lines.extend(report.inputs.label().map(|label| format!("Data: {label}")));
    lines
}

fn state(state: &GpuState) -> String {
    let mut parts = vec![format!("     ECC {}", if state.ecc { "on" } else { "off" })];
    for (part, clock) in [
        ("cores", state.sm_clock_mhz.zip(state.max_sm_clock_mhz)),
        ("memory", state.memory_clock_mhz.zip(state.max_memory_clock_mhz)),
    ] {
        parts.extend(clock.map(|(seen, most)| format!("{part} at {seen} of {most} MHz")));
    }
    parts.extend(state.power_limit_watts.map(|watts| format!("power limit {watts:.0} W")));
    parts.join(", ")
}

fn ceilings(ceilings: &Ceilings) -> Vec<String> {
    let copy = format!(
        "The driver's copy within the GPU gives {} GB/s.",
        rounded(ceilings.device_copy_gb_per_s)
    );
    let link = ceilings.link.map(|link| {
        let [up, down, most] =
            [link.upload_gb_per_s, link.download_gb_per_s, link.ceiling_gb_per_s()].map(rounded);
        format!("The link carries {up} GB/s up and {down} down, which holds an add with transfers under {most}.")
    });
    [copy].into_iter().chain(link).collect()
}

/// The lines that explain the exit code.
pub fn verdict(report: &BenchReport) -> Vec<String> {
    let outputs = match report.rows.iter().filter(|row| row.mismatches > 0).count() {
        0 => "Every row's output was verified.".into(),
        wrong => format!(
            "WRONG: the output of {wrong} rows differs from the CPU reference, so nothing is concluded. Run vecadd check."
        ),
    };
    [outputs].into_iter().chain(report.baseline.iter().flat_map(comparison_lines)).collect()
}
