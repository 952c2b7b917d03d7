//! Words the ways in which a row can be wrong.

use super::cells::Splitter;
use super::layout::Layout;
use super::lines::{Lines, words};
use super::number::{DecimalMark, is_missing, is_name, is_number};
use crate::add::excerpt::excerpt;

const WRITE_NAN: &str = "write nan where a value is missing";

/// A cell, as messages name it. The column counts from 0.
pub fn location(name: &str, line: Lines, column: usize, cell: &str) -> String {
    format!("{name}, line {}, column {}: {}", line.number, column + 1, excerpt(cell))
}

pub enum Mistake {
    NoNumber(String, DecimalMark),
    Ragged,
    OpenQuote,
}

/// Why a reading does not work. Of several, that which got furthest is told.
pub struct Fault {
    pub place: [usize; 2],
    pub message: String,
}

impl Fault {
    #[cold]
    pub fn new(name: &str, layout: &Layout, line: Lines, column: usize, mistake: Mistake) -> Self {
        let (number, first) = (line.number, layout.first_row);
        let [[cells, filled], [first_cells, first_filled]] = [line, first].map(|row| {
            let mut counts = [0; 2];
            Splitter::new(layout.separator).each(row.text, true, |cell| {
                counts = [
                    counts[0] + 1,
                    counts[1] + usize::from(!cell.is_empty() && counts[0] >= layout.labels),
                ];
            });
            counts
        });
        let empty = |line| {
            format!("{name}, line {line}, column {}: the cell is empty\n  {WRITE_NAN}", column + 1)
        };
        // No advice may cost a row unawares.
        let skip = match () {
            () if number <= first.number => {
                format!("\n  if this line is a heading, give --skip-lines {number}")
            }
            () if words(line.text).all(is_name) => {
                format!("\n  only if all above it is a heading, give --skip-lines {}", number - 1)
            }
            () => format!("\n  only if all up to it is a heading, give --skip-lines {number}"),
        };
        let message = match mistake {
            Mistake::OpenQuote => {
                format!("{name}, line {number}, column {}: a quote is not closed", column + 1)
            }
            Mistake::Ragged if column < first_cells.min(cells) => empty(first.number),
            Mistake::Ragged => format!(
                "{name}, line {number}: the row is ragged: it has {filled} values, and line {} has {first_filled}{skip}",
                first.number
            ),
            Mistake::NoNumber(cell, _) if cell.is_empty() => empty(number),
            Mistake::NoNumber(cell, mark) => {
                let cure = if is_missing(&cell) {
                    format!(", but a missing value\n  {WRITE_NAN}")
                } else if cell.contains(char::REPLACEMENT_CHARACTER) {
                    ", and is not UTF-8\n  save the file as UTF-8".into()
                } else if layout.header.is_some_and(|header| header.text == line.text) {
                    "\n  this line repeats the header; delete it".into()
                } else if is_number(&cell) {
                    format!("\n  the decimal mark above it is a {}", mark.name())
                } else if column == layout.labels && filled > 1 && number == first.number {
                    format!(
                        "\n  if this column labels the rows, give --row-labels={}{skip}",
                        column + 1
                    )
                } else if is_name(&cell) {
                    skip
                } else {
                    String::new()
                };
                format!("{} is not a number{cure}", location(name, line, column, &cell))
            }
        };
        Self { place: [number, column], message }
    }
}
