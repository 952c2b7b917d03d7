//! Words the ways in which a row can be wrong. No advice here may cost a row.

use super::cells::Separator;
use super::layout::TableLayout;
use super::lines::{CELLS_SAMPLED, Line};
use super::location::Location;
use super::number::{DecimalMark, counts_from, is_missing, is_name, is_number, is_year};
use crate::shared::bad_input;
use anyhow::Error;
use std::ops::Range;

const WRITE_NAN: &str = "write nan where a value is missing";

pub fn empty_cell(layout: &TableLayout, row: Line, column: usize) -> Error {
    let may_be_over_index = column == 0
        && row.number == layout.first_row.number
        && layout.header.is_none()
        && layout.separator.width(row.text) > 1;
    let otherwise = if may_be_over_index {
        "; but if this is a header over an index column, give --row-labels"
    } else {
        ""
    };
    bad_input!(
        "{}, line {}, column {}: the cell is empty\n  {WRITE_NAN}{otherwise}",
        layout.name,
        row.number,
        column + 1
    )
}

pub fn hidden_number(layout: &TableLayout, line: Line) -> Error {
    let location = Location::new(layout.name, line, 0, "#####");
    bad_input!(
        "{location} is not a number\n  a spreadsheet shows that for a number too wide for its column"
    )
}

/// `reason` says what settled the mark.
pub fn not_a_number(
    layout: &TableLayout,
    row: Line,
    location: &Location,
    mark: DecimalMark,
    reason: &str,
) -> Error {
    let (cell, is_in_first_row) = (&location.cell, location.line == layout.first_row.number);
    let is_number_below = layout.second_row.is_some_and(|row| {
        layout.separator.texts(row.text).nth(location.column).is_some_and(is_number)
    });
    let fix = if is_missing(cell) {
        format!(", but a missing value\n  {WRITE_NAN}")
    } else if layout.header.is_some_and(|header| header.text == row.text) {
        "\n  this line repeats the header; delete it".into()
    } else if layout.possible_header.is_some_and(|line| location.line <= line) && !is_in_first_row {
        format!(
            "\n  line {} is read as a row; only if all above line {} is a heading, give --skip-lines {}",
            layout.first_row.number,
            location.line,
            location.line - 1
        )
    } else if cell.contains([',', '.']) && mark.other().read(cell).is_some() {
        format!("\n  the decimal mark is a {}, as {reason}", mark.name())
    } else if cell.contains(' ')
        && (cell.split(' ').all(|word| word.parse::<f64>().is_ok())
            || layout.may_have_decimal_commas(layout.first_row))
    {
        "\n  if commas mark decimals here, give --decimal-comma".into()
    } else if cell.contains('|') {
        "\n  columns must be separated by commas, semicolons, tabs or spaces".into()
    } else if is_in_first_row && is_number_below && is_first_row_like_header(layout) {
        format!("\n  if this line names the columns, give --skip-lines {}", location.line)
    } else if is_in_first_row
        && !is_number_below
        && location.column == 0
        && layout.value_columns.len() > 1
    {
        "\n  if the first column labels the rows, give --row-labels".into()
    } else {
        String::new()
    };
    bad_input!("{location} is not a number{fix}")
}

/// One such as `id,2024` or `x,1,2,3`, with no header above it. Any other line with numbers may be data.
fn is_first_row_like_header(layout: &TableLayout) -> bool {
    let cells = layout
        .separator
        .texts(layout.first_row.text)
        .filter(|cell| !cell.is_empty())
        .take(CELLS_SAMPLED);
    let numbers = cells.clone().filter(|cell| is_number(cell));
    let are_years = numbers.clone().all(is_year);
    layout.header.is_none_or(|above| layout.separator.width(above.text) != layout.value_columns.end)
        && cells.clone().all(|cell| is_number(cell) || is_name(cell))
        && (are_years || counts_from(0, numbers.clone()) || counts_from(1, numbers))
}

/// A row that fills other columns than the first row does.
pub fn ragged_row(layout: &TableLayout, row: Line, filled: Range<usize>) -> Error {
    let (first, later) = ((layout.first_row, &layout.value_columns), (row, &filled));
    for ((row, filled), (_, other)) in [(later, first), (first, later)] {
        if filled.start > other.start {
            return empty_cell(layout, row, other.start);
        }
        if filled.end < other.end && other.end <= layout.separator.cells(row.text).count() {
            return empty_cell(layout, row, filled.end);
        }
    }
    let fix = match layout.separator {
        _ if filled.len() > 1 && layout.value_columns.len() > 1 => "",
        Separator::Comma => {
            "\n  if commas mark decimals, give --decimal-comma; if thousands, --separator none"
        }
        Separator::Space => "\n  if spaces mark thousands, give --separator none",
        _ => "",
    };
    bad_input!(
        "{}, line {}: the row is ragged: it has {} values, and line {} has {}{fix}",
        layout.name,
        row.number,
        filled.len(),
        layout.first_row.number,
        layout.value_columns.len()
    )
}
