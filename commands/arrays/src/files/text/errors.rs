//! Words the ways in which a row can be wrong.

use super::cells::{Content, Separator, is_missing};
use super::layout::{Fit, Layout, Role};
use super::lines::{is_unclosed, words};
use crate::files::excerpt::excerpt;

const WRITE_NAN: &str = "write nan where a value is missing";

/// Why a reading does not work.
pub struct Fault {
    /// Of several, the greatest is told: that which the header bears out, or else which got furthest.
    pub rank: (Fit, usize, usize),
    pub message: String,
}

impl Layout<'_> {
    /// The column counts from 0.
    pub fn place(&self, line: usize, column: usize) -> String {
        format!("{}, line {line}, column {}", self.file.name, column + 1)
    }

    /// `cell` is `None` beyond the row's end.
    #[cold]
    pub fn fault(&self, line: &str, number: usize, column: usize, cell: Option<&str>) -> Fault {
        let (place, first) = (self.place(number, column), self.file.line_of(self.first_row));
        let [mut row, first_row] = [line, self.first_row].map(|it| self.separator.cells(it));
        let (cells, expected) = (row.clone().count(), first_row.count());
        let is_header = number > first && words(line).all(|it| Content::of(it) == Content::Name);
        // No advice may cost a row unawares.
        let last = number - usize::from(is_header);
        let skip = &format!("\n  only if line {last} ends a heading, give --skip-lines {last}");
        let may_be_title = number < first || number == first && cells == 1;
        let empty = |place| format!("{place}: the cell is empty\n  {WRITE_NAN}");
        let message = match cell {
            Some("") => empty(place) + if may_be_title { skip } else { "" },
            _ if row.any(is_unclosed) => format!("{place}: a quote is not closed"),
            Some(cell) if self.columns.get(column) == Some(&Role::Value) => {
                let is_first = number == first && !self.columns[..column].contains(&Role::Value);
                let labels = format!("\n  if it labels its row, give --row-labels={}", column + 1);
                let cure = match Content::of(cell) {
                    _ if is_missing(cell) => &format!(", but a missing value\n  {WRITE_NAN}"),
                    _ if cell.contains('\u{fffd}') => ", and is not UTF-8\n  save it as UTF-8",
                    _ if self.header == Some(line) => "\n  this line repeats the header; delete it",
                    Content::Number => "\n  those above it have the other decimal mark",
                    _ if is_first && cells > column + 1 => &(labels + skip),
                    Content::Name | Content::Date => skip,
                    _ => "",
                };
                format!("{place}: {} is not a number{cure}", excerpt(cell))
            }
            Some(_) if column < expected => empty(self.place(first, column)),
            _ => format!("{place}: the row is ragged: line {first} has width {expected}{skip}"),
        };
        Fault { rank: (self.fit, number, column), message }
    }

    /// pandas parts cells by single spaces, and writes nothing for a missing value. In a later row, that is ragged.
    pub fn missing_between_spaces(&self) -> Option<Fault> {
        let (header, row) = (self.end_of_heading?, self.first_row);
        let is_aligned = header.contains("  ") || header.starts_with(' ') && row.starts_with(' ');
        let [names, cells] = [header, row].map(|line| line.trim_end_matches('\r').split(' '));
        let is_spaced = self.separator == Separator::Space && !is_aligned;
        let is_as_wide = names.clone().count() == cells.clone().count();
        let column = cells.zip(names).position(|it| it.0.is_empty() && !it.1.is_empty())?;
        (is_spaced && is_as_wide).then(|| self.fault(row, self.file.line_of(row), column, Some("")))
    }
}
