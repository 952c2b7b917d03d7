//! The report as an SVG chart: bandwidth against length, both on log scales, a panel for each
//! operation and type.

use crate::cli::output::xml_safe;
use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use vecadd_commands::bench::Contender::{self, *};
use vecadd_commands::bench::{BenchReport, BreakEven, Conclusion, Row};
use vecadd_commands::shared::units::{grouped, length};

const WIDTH: u32 = 960;
const PANEL_HEIGHT: u32 = 520;
const LEGEND_WIDTH: u32 = 230;
const FONT: &str = "sans-serif";

/// In the legend's order. A warm series is dashed, in the colour of its cold one.
/// The colours are Okabe and Ito's, which colour-blind readers tell apart.
const SERIES: [(Contender, RGBColor); 10] = [
    (Tuned, GPU_COLOUR),
    (TunedWarm, GPU_COLOUR),
    (Simple, RGBColor(86, 180, 233)),
    (Pinned, RGBColor(0, 158, 115)),
    (Pageable, RGBColor(230, 159, 0)),
    (CopyAddCopy, RGBColor(204, 121, 167)),
    (CpuAllCores, CORES_COLOUR),
    (CpuAllCoresWarm, CORES_COLOUR),
    (CpuLoop, LOOP_COLOUR),
    (CpuLoopWarm, LOOP_COLOUR),
];
const GPU_COLOUR: RGBColor = RGBColor(0, 114, 178);
const CORES_COLOUR: RGBColor = RGBColor(213, 94, 0);
const LOOP_COLOUR: RGBColor = RGBColor(60, 60, 60);

pub fn draw(report: &BenchReport) -> Result<String> {
    let (mut svg, panels) = (String::new(), report.series().count());
    {
        let page = SVGBackend::with_string(&mut svg, (WIDTH, PANEL_HEIGHT * panels as u32))
            .into_drawing_area();
        page.fill(&WHITE)?;
        for (panel, rows) in page.split_evenly((panels, 1)).iter().zip(report.series()) {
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
    let data = report.inputs.label().map(|label| format!(" ({label})")).unwrap_or_default();
    let panel = panel.margin(12, 8, 8, 0).titled(
        &xml_safe(&format!("{} {}{data}: {hardware}", rows[0].dtype, rows[0].op)),
        (FONT, 21),
    )?;
    let (graph, legend) = panel.split_horizontally(WIDTH - LEGEND_WIDTH);

    let point = |row: &Row| ((row.length as f64).log2(), row.gb_per_s);
    let peak = report.peak_gb_per_s();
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
        .y_desc(format!("GB/s, counting {} arrays", rows[0].op.arrays()))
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
    let mut add_to_legend = |label: &str, style: ShapeStyle, is_dashed: bool| {
        y += 26;
        let strokes: &[[i32; 2]] = if is_dashed { &[[0, 9], [15, 24]] } else { &[[0, 24]] };
        strokes
            .iter()
            .try_for_each(|stroke| legend.draw(&PathElement::new(stroke.map(|x| (x, y)), style)))?;
        legend.draw_text(label, &(FONT, 17).into(), (32, y - 6))
    };
    if let Some(peak) = peak {
        let style = BLACK.mix(0.5).stroke_width(1);
        chart.draw_series(LineSeries::new([(left, peak), (right, peak)], style))?;
        add_to_legend("the GPU memory's peak", style, false)?;
    }
    for (contender, colour) in SERIES {
        let points: Vec<_> =
            rows.iter().filter(|row| row.contender == contender).map(point).collect();
        if points.is_empty() {
            continue;
        }
        if contender.is_warm() {
            chart.draw_series(points.iter().map(|&at| Circle::new(at, 3, colour)))?;
            chart.draw_series(DashedLineSeries::new(points, 8, 5, colour.stroke_width(2)))?;
        } else {
            chart.draw_series(
                LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3),
            )?;
        }
        add_to_legend(contender.label(), colour.stroke_width(3), contender.is_warm())?;
    }

    let is_this_panels =
        |conclusion: &&Conclusion| (conclusion.op, conclusion.dtype) == (rows[0].op, rows[0].dtype);
    let Some(conclusion) = report.conclusions.iter().find(is_this_panels) else { return Ok(()) };
    let BreakEven { resident, resident_warm, .. } = conclusion.against_cpu_loop;
    y += 48;
    legend.draw_text("The GPU beats the CPU loop", &(FONT, 17).into(), (0, y))?;
    for (case, from, offset) in [("cold", resident, -34), ("warm", resident_warm, -18)] {
        y += 22;
        let verdict = from.map_or("never".into(), |len| format!("from {}", length(len)));
        legend.draw_text(&format!("{case}: {verdict}"), &(FONT, 17).into(), (12, y))?;
        if let Some(x) = from.map(|len| (len as f64).log2()) {
            chart.draw_series(DashedLineSeries::new(
                [(x, bottom), (x, top)],
                2,
                4,
                BLACK.stroke_width(1),
            ))?;
            let label = Text::new(format!("{case} break-even"), (5, offset), (FONT, 15));
            chart.draw_series([EmptyElement::at((x, bottom)) + label])?;
        }
    }
    Ok(())
}
