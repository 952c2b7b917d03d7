//! The report as an SVG chart: bandwidth against length, both on log scales, a panel for each type.

use crate::cli::output::xml_safe;
use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use vecadd_tools::bench::Contender::{self, *};
use vecadd_tools::bench::{BenchReport, Row};
use vecadd_tools::units::grouped;

const WIDTH: u32 = 960;
const PANEL_HEIGHT: u32 = 520;
const LEGEND_WIDTH: u32 = 230;
const FONT: &str = "sans-serif";

/// In the legend's order. The colours are Okabe and Ito's, which colour-blind readers tell apart.
const SERIES: [(Contender, RGBColor); 7] = [
    (Tuned, RGBColor(0, 114, 178)),
    (Simple, RGBColor(86, 180, 233)),
    (Pinned, RGBColor(0, 158, 115)),
    (Pageable, RGBColor(230, 159, 0)),
    (CopyAddCopy, RGBColor(204, 121, 167)),
    (CpuAllCores, RGBColor(213, 94, 0)),
    (CpuLoop, RGBColor(60, 60, 60)),
];

pub fn draw(report: &BenchReport) -> Result<String> {
    let (mut svg, panels) = (String::new(), report.by_dtype().count());
    {
        let page = SVGBackend::with_string(&mut svg, (WIDTH, PANEL_HEIGHT * panels as u32))
            .into_drawing_area();
        page.fill(&WHITE)?;
        for (panel, rows) in page.split_evenly((panels, 1)).iter().zip(report.by_dtype()) {
            draw_panel(panel, report, rows)?;
        }
        page.present()?;
    }
    Ok(svg)
}

fn draw_panel(
    panel: &DrawingArea<SVGBackend, Shift>,
    report: &BenchReport,
    rows: &[Row],
) -> Result<()> {
    let (gpu, cpu) = (report.machine.gpu.as_ref(), &report.machine.cpu);
    let hardware =
        format!("{}; {}, {} threads", gpu.map_or("no GPU", |gpu| &gpu.name), cpu.name, cpu.threads);
    let panel = panel
        .margin(12, 8, 8, 0)
        .titled(&xml_safe(&format!("Adding {}: {hardware}", rows[0].dtype)), (FONT, 21))?;
    let (graph, legend) = panel.split_horizontally(WIDTH - LEGEND_WIDTH);

    let point = |row: &Row| ((row.length as f64).log2(), row.gb_per_s);
    let peak = gpu.and_then(|gpu| gpu.peak_gb_per_s);
    let speeds = || rows.iter().map(|row| row.gb_per_s).chain(peak);
    let decade = |speed: f64| 10f64.powf(speed.log10().floor());
    let (bottom, top) =
        (decade(speeds().fold(f64::MAX, f64::min)), 10.0 * decade(speeds().fold(0.0, f64::max)));
    let (left, right) =
        (point(&rows[0]).0.floor() - 0.5, point(&rows[rows.len() - 1]).0.ceil() + 0.5);
    let mut chart = ChartBuilder::on(&graph)
        .margin(12)
        .x_label_area_size(48)
        .y_label_area_size(76)
        .build_cartesian_2d(left..right, (bottom..top).log_scale())?;
    chart
        .configure_mesh()
        .x_desc("elements")
        .y_desc("GB/s (two arrays read, one written)")
        .x_labels(12)
        .x_label_formatter(&|power| {
            if power.fract() == 0.0 { format!("2^{power}") } else { String::new() }
        })
        .y_label_formatter(&|&speed| {
            if speed < 1.0 { format!("{}", speed as f32) } else { grouped(speed.round() as u128) }
        })
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.12))
        .label_style((FONT, 17))
        .draw()?;

    let mut y = 4;
    let mut add_to_legend = |label: &str, style: ShapeStyle| {
        y += 26;
        legend.draw(&PathElement::new([(0, y), (24, y)], style))?;
        legend.draw_text(label, &(FONT, 17).into(), (32, y - 6))
    };
    if let Some(peak) = peak {
        let style = BLACK.mix(0.5).stroke_width(1);
        chart.draw_series(LineSeries::new([(left, peak), (right, peak)], style))?;
        add_to_legend("the GPU memory's peak", style)?;
    }
    for (contender, colour) in SERIES {
        let points: Vec<_> =
            rows.iter().filter(|row| row.contender == contender).map(point).collect();
        if !points.is_empty() {
            chart.draw_series(
                LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3),
            )?;
            add_to_legend(contender.label(), colour.stroke_width(3))?;
        }
    }
    Ok(())
}
