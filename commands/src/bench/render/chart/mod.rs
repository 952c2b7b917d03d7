//! The report as an SVG chart: lines for one operation at several lengths, and otherwise bars.

mod bars;
mod lines;
mod marks;

use super::answer::{main_cases, sentence};
use crate::bench::BenchReport;
use crate::cli::output::xml_safe;
use anyhow::Result;
use marks::{FONT, GREY};
use plotters::prelude::*;
use vecadd_arrays::measure::Contender;

const WIDTH: u32 = 1040;
const LINE_HEIGHT: u32 = 30;
/// Around the title, for the line of facts too.
const HEADER_MARGIN: u32 = 54;
const FOOTER_HEIGHT: u32 = 30;

pub const NOT_DRAWN: &str = "no chart is drawn, since some results were wrong";

pub fn draw(report: &BenchReport) -> Result<String> {
    if !report.verified {
        let text = format!(r#"<text x="20" y="40" font-size="23" fill="red">{NOT_DRAWN}</text>"#);
        return Ok(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="60">{text}</svg>"#
        ));
    }
    let (cases, is_one_series) = (main_cases(report), report.series().count() == 1);
    let has_lines = is_one_series && cases.len() > 1;
    let height = if has_lines { lines::HEIGHT } else { bars::height(&cases) };

    let last = cases[cases.len() - 1];
    let work = format!("{} {}", last[0].dtype, last[0].op);
    let answers = [Contender::CpuLoop, Contender::CpuAllCores].map(|cpu| sentence(last, cpu));
    let mut title = Vec::from_iter(answers.into_iter().flatten().filter(|_| is_one_series));
    if title.is_empty() {
        title.push("The speed of each operation, in GB/s".into());
    }
    let title_height = LINE_HEIGHT * title.len() as u32;
    let header_height = title_height + HEADER_MARGIN;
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
        let size = (WIDTH, header_height + height + FOOTER_HEIGHT);
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        for (line, top) in title.iter().zip((18..).step_by(LINE_HEIGHT as usize)) {
            page.draw_text(line, &(FONT, 23).into(), (20, top))?;
        }
        let small = (FONT, 17).into_font().color(&GREY);
        page.draw_text(&xml_safe(&facts), &small, (20, 20 + title_height as i32))?;
        page.draw_text(&footnote, &small, (20, (header_height + height) as i32 + 6))?;
        let area = page.margin(header_height, FOOTER_HEIGHT, 20, 0);
        if has_lines { lines::draw(&area, &cases) } else { bars::draw(&area, &cases) }?;
        page.present()?;
    }
    Ok(svg)
}
