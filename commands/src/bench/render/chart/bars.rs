//! A group of bars for each case, on one linear scale, with the figures at their ends.

use super::marks::{self, FONT};
use crate::bench::Row;
use crate::bench::render::answer::case_name;
use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

const LINE: i32 = 26;
const GAP: i32 = 14;
const NAMES_START: i32 = 150;
const BARS_START: i32 = 335;
const LONGEST_BAR: f64 = 400.0;

pub fn height(cases: &[&[Row]]) -> u32 {
    cases.iter().map(|case| LINE * marks::of(case).len() as i32 + GAP).sum::<i32>() as u32
}

pub fn draw(area: &DrawingArea<SVGBackend, Shift>, cases: &[&[Row]]) -> Result<()> {
    let fastest = cases.iter().flat_map(|case| marks::of(case)).map(|mark| mark.range()[1]);
    let scale = LONGEST_BAR / fastest.fold(0.0, f64::max);
    let x = |speed: f64| BARS_START + (speed * scale).min(LONGEST_BAR).ceil() as i32;
    let mut y = 0;
    for case in cases {
        let bold = (FONT, 17, FontStyle::Bold).into_font();
        area.draw_text(&case_name(&case[0]), &bold.into(), (0, y + 4))?;
        for mark in marks::of(case) {
            let font = (FONT, 17).into_font().color(&mark.colour);
            area.draw_text(mark.name, &font, (NAMES_START, y + 4))?;
            let corners = [(BARS_START, y), (x(mark.row.gb_per_s), y + 20)];
            area.draw(&Rectangle::new(corners, mark.colour.filled()))?;
            let [slowest, fastest] = mark.range().map(x);
            area.draw(&PathElement::new(
                [(slowest, y + 10), (fastest, y + 10)],
                BLACK.stroke_width(2),
            ))?;
            area.draw_text(&mark.figures(), &font, (fastest + 8, y + 4))?;
            y += LINE;
        }
        y += GAP;
    }
    Ok(())
}
