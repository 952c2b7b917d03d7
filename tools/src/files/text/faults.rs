//! Words the ways in which a row can be wrong. No advice here may cost a row.

use super::cells::Separator;
use super::grid::Grid;
use super::lines::{CELLS_SAMPLED, Line};
use super::number::{Mark, counts_from, is_missing, is_name, is_number, is_year};
use super::place::Place;
use crate::problem::bad_input;
use anyhow::Error;
use std::ops::Range;

const WRITE_NAN: &str = "write nan where a value is missing";

pub fn empty_cell(grid: &Grid, row: Line, column: usize) -> Error {
    let may_be_over_index = column == 0
        && row.number == grid.first_row.number
        && grid.header.is_none()
        && grid.separator.width(row.text) > 1;
    let otherwise = if may_be_over_index {
        "; but if this is a header over an index column, give --row-labels"
    } else {
        ""
    };
    bad_input!(
        "{}, line {}, column {}: the cell is empty\n  {WRITE_NAN}{otherwise}",
        grid.name,
        row.number,
        column + 1
    )
}

pub fn hidden_number(grid: &Grid, line: Line) -> Error {
    let place = Place::new(grid.name, line, 0, "#####");
    bad_input!(
        "{place} is not a number\n  a spreadsheet shows that for a number too wide for its column"
    )
}

/// `reason` says what settled the mark.
pub fn not_a_number(grid: &Grid, row: Line, place: &Place, mark: Mark, reason: &str) -> Error {
    let (cell, is_in_first_row) = (&place.cell, place.line == grid.first_row.number);
    let is_number_below = grid
        .second_row
        .is_some_and(|row| grid.separator.texts(row.text).nth(place.column).is_some_and(is_number));
    let fix = if is_missing(cell) {
        format!(", but a missing value\n  {WRITE_NAN}")
    } else if grid.header.is_some_and(|header| header.text == row.text) {
        "\n  this line repeats the header; delete it".into()
    } else if grid.possible_header.is_some_and(|line| place.line <= line) && !is_in_first_row {
        format!(
            "\n  line {} is read as a row; only if all above line {} is a heading, give --skip-lines {}",
            grid.first_row.number,
            place.line,
            place.line - 1
        )
    } else if cell.contains([',', '.']) && mark.other().read(cell).is_some() {
        format!("\n  the decimal mark is a {}, as {reason}", mark.name())
    } else if cell.contains(' ')
        && (cell.split(' ').all(|word| word.parse::<f64>().is_ok())
            || grid.may_have_decimal_commas(grid.first_row))
    {
        "\n  if commas mark decimals here, give --decimal-comma".into()
    } else if cell.contains('|') {
        "\n  columns must be separated by commas, semicolons, tabs or spaces".into()
    } else if is_in_first_row && is_number_below && is_first_row_like_header(grid) {
        format!("\n  if this line names the columns, give --skip-lines {}", place.line)
    } else if is_in_first_row && !is_number_below && place.column == 0 && grid.span.len() > 1 {
        "\n  if the first column labels the rows, give --row-labels".into()
    } else {
        String::new()
    };
    bad_input!("{place} is not a number{fix}")
}

/// One such as `id,2024` or `x,1,2,3`, with no header above it. Any other line with numbers may be data.
fn is_first_row_like_header(grid: &Grid) -> bool {
    let cells = grid
        .separator
        .texts(grid.first_row.text)
        .filter(|cell| !cell.is_empty())
        .take(CELLS_SAMPLED);
    let numbers = cells.clone().filter(|cell| is_number(cell));
    let are_years = numbers.clone().all(is_year);
    grid.header.is_none_or(|above| grid.separator.width(above.text) != grid.span.end)
        && cells.clone().all(|cell| is_number(cell) || is_name(cell))
        && (are_years || counts_from(0, numbers.clone()) || counts_from(1, numbers))
}

/// A row that fills other columns than the first row does.
pub fn misfit(grid: &Grid, row: Line, filled: Range<usize>) -> Error {
    let (first, later) = ((grid.first_row, &grid.span), (row, &filled));
    for ((row, filled), (_, other)) in [(later, first), (first, later)] {
        if filled.start > other.start {
            return empty_cell(grid, row, other.start);
        }
        if filled.end < other.end && other.end <= grid.separator.cells(row.text).count() {
            return empty_cell(grid, row, filled.end);
        }
    }
    let fix = match grid.separator {
        _ if filled.len() > 1 && grid.span.len() > 1 => "",
        Separator::Comma => {
            "\n  if commas mark decimals, give --decimal-comma; if thousands, --separator none"
        }
        Separator::Space => "\n  if spaces mark thousands, give --separator none",
        _ => "",
    };
    bad_input!(
        "{}, line {}: the row is ragged: it has {} values, and line {} has {}{fix}",
        grid.name,
        row.number,
        filled.len(),
        grid.first_row.number,
        grid.span.len()
    )
}
