//! Which rows a chart shows, and under what name and colour.

use crate::bench::Row;
use plotters::style::RGBColor;
use vecadd_arrays::measure::Contender::{self, *};
use vecadd_arrays::units::{rounded, time, times_faster};

pub const FONT: &str = "sans-serif";
pub const GREY: RGBColor = RGBColor(90, 90, 90);
/// Okabe and Ito's, which colour-blind readers tell apart.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(0, 140, 100), RGBColor(213, 94, 0), GREY];

pub struct Mark<'a> {
    pub row: &'a Row,
    pub name: &'static str,
    pub colour: RGBColor,
}

/// The four rows that answer the question, or the others if `--only` left all four out.
pub fn of(case: &[Row]) -> Vec<Mark<'_>> {
    let main = [
        (Tuned, "GPU, without transfers"),
        (Contender::with_transfers(case[0].op), "GPU, with transfers"),
        (CpuAllCores, "CPU, all cores"),
        (CpuLoop, "CPU loop"),
    ];
    let mark =
        |((contender, name), colour)| Some(Mark { row: Row::of(contender, case)?, name, colour });
    let mut marks: Vec<Mark> = main.into_iter().zip(COLOURS).filter_map(mark).collect();
    if marks.is_empty() {
        let others = case.iter().map(|row| (row.contender, row.contender.label()));
        marks.extend(others.zip(COLOURS.into_iter().cycle()).filter_map(mark));
    }
    marks
}

impl Mark<'_> {
    /// The GB/s of the slowest sample and of the fastest. An old run has only their spread.
    pub fn range(&self) -> [f64; 2] {
        let Row { seconds, gb_per_s, spread, least_seconds, greatest_seconds, .. } = *self.row;
        let factor = 1.0 + spread.min(1.0);
        [greatest_seconds.unwrap_or(seconds * factor), least_seconds.unwrap_or(seconds / factor)]
            .map(|sample| gb_per_s * seconds / sample)
    }

    pub fn figures(&self) -> String {
        let ratio = self
            .row
            .speedup_over_cpu_loop
            .filter(|_| !matches!(self.row.contender, CpuLoop | CpuLoopWarm));
        let ratio = ratio.map_or(String::new(), |ratio| format!(", {}", times_faster(ratio)));
        format!("{} GB/s, {}{ratio}", rounded(self.row.gb_per_s), time(self.row.seconds))
    }
}
