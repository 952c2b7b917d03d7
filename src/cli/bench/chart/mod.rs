//! The report as an SVG chart: lines for one operation at several lengths, and otherwise bars.

mod bars;
mod lines;
mod marks;

use super::answer::{main_cases, sentence};
use crate::cli::output::xml_safe;
use anyhow::Result;
use marks::{FONT, GREY};
use plotters::prelude::*;
use vecadd_commands::bench::{BenchReport, Contender};

const WIDTH: u32 = 1040;
const HEADER_HEIGHT: u32 = 84;
const FOOTER_HEIGHT: u32 = 30;

pub fn draw(report: &BenchReport) -> Result<String> {
    let (cases, is_one_series) = (main_cases(report), report.series().count() == 1);
    let has_lines = is_one_series && cases.len() > 1;
    let height = if has_lines { lines::HEIGHT } else { bars::height(&cases) };

    let last = cases[cases.len() - 1];
    let work = format!("{} {}", last[0].dtype, last[0].op);
    let title = match sentence(last, Contender::CpuLoop) {
        Some(sentence) if is_one_series => sentence,
        _ => "The speed of each operation, in GB/s".into(),
    };
    let gpu = report.machine.gpu.as_ref().map_or("no GPU", |gpu| &gpu.name);
    let facts = [
        is_one_series.then_some(work),
        Some(format!("{gpu}; {}", report.machine.cpu)),
        report.inputs.label(),
        report.created.as_ref().map(|date| date.chars().take(10).collect()),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten()).join("; ");
    let marks = if has_lines { "Bands" } else { "Whiskers" };
    let footnote = format!(
        "Medians of verified runs. {marks} span the samples. Ratios are against the CPU loop."
    );

    let mut svg = String::new();
    {
        let size = (WIDTH, HEADER_HEIGHT + height + FOOTER_HEIGHT);
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        page.draw_text(&title, &(FONT, 23).into(), (20, 18))?;
        let small = (FONT, 17).into_font().color(&GREY);
        page.draw_text(&xml_safe(&facts), &small, (20, 50))?;
        page.draw_text(&footnote, &small, (20, (HEADER_HEIGHT + height) as i32 + 6))?;
        let area = page.margin(HEADER_HEIGHT, FOOTER_HEIGHT, 20, 0);
        if has_lines { lines::draw(&area, &cases) } else { bars::draw(&area, &cases) }?;
        page.present()?;
    }
    Ok(svg)
}
