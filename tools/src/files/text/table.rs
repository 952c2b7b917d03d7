//! Reads the data rows into one array, and finds each way in which they are not a table.

use super::lines::{Line, Separator, Splitter};
use super::number::{Mark, Number};
use super::place::Place;
use crate::files::array_type::{ArrayType, Kind};
use crate::files::shape::Shape;
use crate::problem::bad_input;
use crate::progress::Progress;
use anyhow::{Error, Result};
use std::ops::Range;
use vecadd_host::internal::Dtype;

const FLOAT: ArrayType = ArrayType::real(Dtype::F64);

pub struct Table {
    pub array_type: ArrayType,
    /// The bits of the elements, row by row.
    pub words: Vec<u64>,
    pub rows: usize,
    pub columns: usize,
    /// Says which integer would change if the sum were made in floats.
    pub first_inexact: Option<String>,
}

impl Table {
    pub fn empty() -> Self {
        Self { array_type: FLOAT, words: Vec::new(), rows: 0, columns: 1, first_inexact: None }
    }

    /// One row or one column is a vector, as for `numpy.loadtxt`.
    pub fn shape(&self) -> Shape {
        Shape(match [self.rows, self.columns] {
            [1, len] | [len, 1] => vec![len],
            both => both.into(),
        })
    }
}

pub struct Reader<'a, Rows> {
    pub name: &'a str,
    pub rows: Rows,
    pub last_line: usize,
    pub splitter: Splitter,
    pub mark: Mark,
    /// What settled the mark, to follow "as".
    pub mark_reason: String,
    pub progress: &'a dyn Progress,
}

/// What one pass over the rows came to.
enum Pass {
    Done(Table),
    /// A cell needs this type, so the rows are read again.
    Needs(ArrayType),
    /// Only integers, but no 64-bit type holds this one with the others.
    TooWide(Place),
}

impl<'a, Rows: Iterator<Item = Line<'a>> + Clone> Reader<'a, Rows> {
    pub fn read(mut self) -> Result<Table> {
        let (mut array_type, mut too_wide) = (ArrayType::WIDEST_INTEGERS[0], None);
        loop {
            match self.pass(array_type)? {
                Pass::Needs(wider) => array_type = wider,
                Pass::TooWide(place) => (array_type, too_wide) = (FLOAT, Some(place)),
                Pass::Done(table) => {
                    let too_wide = too_wide.map(|place| {
                        format!("{place} does not fit a 64-bit integer with the others")
                    });
                    return Ok(Table { first_inexact: too_wide.or(table.first_inexact), ..table });
                }
            }
        }
    }

    fn pass(&mut self, array_type: ArrayType) -> Result<Pass> {
        let (name, mark, separator) = (self.name, self.mark, self.splitter.separator);
        let mut table = Table { array_type, ..Table::empty() };
        let mut first: Option<(Line, Range<usize>, usize)> = None;
        let (mut range, mut too_wide) = ([0, 0], None);
        let task = self.progress.begin(self.last_line as u64);
        task.describe(format!("reading {name}"));
        for row in self.rows.clone() {
            if row.number.is_multiple_of(1 << 14) {
                task.reach(row.number as u64);
            }
            let cells = self.splitter.cells(row.text);
            let is_filled = |cell: &&str| !cell.is_empty();
            let (Some(start), Some(last)) =
                (cells.iter().position(is_filled), cells.iter().rposition(is_filled))
            else {
                if table.columns == 1 && row.is_missing_value() {
                    return Err(empty_cell(name, row, 0));
                }
                continue;
            };
            let filled = start..last + 1;
            let (first_row, span, first_cells) =
                first.get_or_insert((row, filled.clone(), cells.len()));
            for (column, &cell) in cells.iter().enumerate().take(filled.end).skip(start) {
                let place = || Place::new(name, row, column, cell);
                let Some(number) =
                    mark.read(cell).filter(|_| !may_be_two_cells(separator, row, cell))
                else {
                    return Err(match cell {
                        "" => empty_cell(name, row, column),
                        _ => not_a_number(&place(), mark, &self.mark_reason, table.rows),
                    });
                };
                match (number, array_type.kind()) {
                    (Number::Complex(..), ..) if !array_type.is_complex => {
                        return Ok(Pass::Needs(ArrayType::COMPLEX128));
                    }
                    (Number::Float(_), Kind::Signed) => return Ok(Pass::Needs(FLOAT)),
                    (Number::Integer(value, _), Kind::Signed) => {
                        range = [value.min(range[0]), value.max(range[1])];
                        if too_wide.is_none()
                            && !ArrayType::WIDEST_INTEGERS.iter().any(|each| each.holds(range))
                        {
                            too_wide = Some(place());
                        }
                        table.words.push(value as u64);
                    }
                    _ => table.words.extend(
                        number.parts()[..array_type.parts()].iter().map(|part| part.to_bits()),
                    ),
                }
                if matches!(number, Number::Integer(exact, nearest) if nearest.abs() > 9e15 && nearest as i128 != exact)
                {
                    table.first_inexact.get_or_insert_with(|| {
                        format!("{} would be rounded, since the sum is made in floats", place())
                    });
                }
            }
            if filled != *span {
                return Err(misfit(
                    name,
                    separator,
                    [(*first_row, span.clone(), *first_cells), (row, filled, cells.len())],
                ));
            }
            (table.rows, table.columns) = (table.rows + 1, span.len());
        }
        if array_type.is_integer() && !array_type.holds(range) {
            table.array_type = ArrayType::WIDEST_INTEGERS[1];
        }
        Ok(too_wide.map_or(Pass::Done(table), Pass::TooWide))
    }
}

/// Split at its commas, `1,5 200,5` would give 1, 5200 and 5.
fn may_be_two_cells(separator: Separator, row: Line, cell: &str) -> bool {
    separator == Separator::Comma && cell.contains(' ') && !row.text.contains(['.', '"'])
}

fn empty_cell(name: &str, row: Line, column: usize) -> Error {
    bad_input!(
        "{name}, line {}, column {}: the cell is empty\n  write nan where a value is missing",
        row.number,
        column + 1
    )
}

fn not_a_number(place: &Place, mark: Mark, reason: &str, rows_above: usize) -> Error {
    let fix = if place.cell.contains([',', '.']) && mark.other().read(&place.cell).is_some() {
        format!("\n  the decimal mark is a {}, as {reason}", mark.name())
    } else if place.cell.contains(' ')
        && place.cell.split(' ').all(|word| word.parse::<f64>().is_ok())
    {
        "\n  if commas mark decimals here, give --decimal-comma".into()
    } else if place.cell.contains('|') {
        "\n  columns must be separated by commas, semicolons, tabs or spaces".into()
    } else if rows_above == 0 {
        format!("\n  if the data starts below this line, give --skip-lines {}", place.line)
    } else {
        String::new()
    };
    bad_input!("{place} is not a number{fix}")
}

/// Two rows that fill different columns: each with those columns, and how many cells it has.
fn misfit(name: &str, separator: Separator, rows: [(Line, Range<usize>, usize); 2]) -> Error {
    let [first, later] = &rows;
    for ((row, filled, cells), (_, other, _)) in [(later, first), (first, later)] {
        if filled.start > other.start {
            return empty_cell(name, *row, other.start);
        }
        if filled.end < other.end && other.end <= *cells {
            return empty_cell(name, *row, filled.end);
        }
    }
    let fix = match separator {
        Separator::Comma => {
            "\n  if commas mark decimals, give --decimal-comma; if thousands, --separator none"
        }
        Separator::Space => "\n  if spaces mark thousands, give --separator none",
        _ => "",
    };
    bad_input!(
        "{name}, line {}: the row is ragged: it has {} values, and line {} has {}{}",
        later.0.number,
        later.1.len(),
        first.0.number,
        first.1.len(),
        if rows.iter().any(|row| row.1.len() == 1) { fix } else { "" }
    )
}
