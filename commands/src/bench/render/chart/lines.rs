//! Speed against length, both on log scales, with each line's name at its end.

use super::marks::{self, FONT, Mark};
use crate::bench::Row;
use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use vecadd_arrays::units::{grouped, length};

pub const HEIGHT: u32 = 460;
const LABEL_WIDTH: u32 = 290;
const LABEL_HEIGHT: i32 = 42;

pub fn draw(area: &DrawingArea<SVGBackend, Shift>, cases: &[&[Row]]) -> Result<()> {
    let mut marks: Vec<Mark> = cases.iter().flat_map(|case| marks::of(case)).collect();
    marks.sort_by_key(|mark| mark.row.contender);
    let x = |row: &Row| (row.length as f64).log2();
    let speeds = || marks.iter().flat_map(Mark::range);
    let (bottom, top) =
        (speeds().fold(f64::MAX, f64::min) / 2.0, speeds().fold(0.0, f64::max) * 2.0);
    let lengths: Vec<usize> = cases.iter().map(|case| case[0].length).collect();
    let ticks = lengths.iter().step_by(lengths.len().div_ceil(10)).map(|&len| (len as f64).log2());
    let across = x(&cases[0][0])..x(&cases[cases.len() - 1][0]);

    let mut chart = ChartBuilder::on(area)
        .margin_right(LABEL_WIDTH)
        .x_label_area_size(50)
        .y_label_area_size(70)
        .build_cartesian_2d(across.clone(), (bottom..top).log_scale())?;
    chart
        .configure_mesh()
        .x_desc("elements")
        .y_desc("GB/s")
        .x_labels(0)
        .y_label_formatter(&|&speed| {
            if speed < 1.0 { format!("{}", speed as f32) } else { grouped(speed.round() as u128) }
        })
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style((FONT, 17))
        .draw()?;
    let (origin, mut free_from) = (area.get_base_pixel(), 0);
    let place = |at| {
        let (x, y) = chart.backend_coord(&at);
        (x - origin.0, y - origin.1)
    };
    for tick in ticks {
        let ((x, y), label) = (place((tick, bottom)), length(tick.exp2().round() as usize));
        let half_width = 4 * label.len() as i32;
        if x - half_width >= free_from {
            area.draw_text(&label, &(FONT, 17).into(), (x - half_width, y + 9))?;
            free_from = x + half_width + 8;
        }
    }

    let mut lines: Vec<&[Mark]> =
        marks.chunk_by(|a, b| a.row.contender == b.row.contender).collect();
    let end = |line: &[Mark]| place((across.end, line[line.len() - 1].row.gb_per_s));
    lines.sort_by_key(|line| end(line).1);
    let mut lowest_label = -LABEL_HEIGHT;
    for line in lines {
        let last = &line[line.len() - 1];
        let edge =
            |side: usize| line.iter().map(move |mark| place((x(mark.row), mark.range()[side])));
        area.draw(&Polygon::new(
            Vec::from_iter(edge(0).chain(edge(1).rev())),
            last.colour.mix(0.2),
        ))?;
        let points =
            Vec::from_iter(line.iter().map(|mark| place((x(mark.row), mark.row.gb_per_s))));
        points.iter().try_for_each(|&at| area.draw(&Circle::new(at, 3, last.colour.filled())))?;
        area.draw(&PathElement::new(points, last.colour.stroke_width(2)))?;

        let (x, y) = end(line);
        lowest_label = (y - LABEL_HEIGHT / 2 + 4).max(lowest_label + LABEL_HEIGHT);
        let bold = (FONT, 19, FontStyle::Bold).into_font().color(&last.colour);
        area.draw_text(last.name, &bold, (x + 12, lowest_label))?;
        let plain = (FONT, 17).into_font().color(&last.colour);
        area.draw_text(&last.figures(), &plain, (x + 12, lowest_label + 19))?;
    }
    Ok(())
}
