//! Names a cell, or some lines, in a message.

use super::lines::Line;
use crate::add::excerpt::excerpt;
use std::fmt;

/// More than a message shows.
const LONGEST_CELL: usize = 200;

/// A cell, as messages name it.
#[derive(Clone)]
pub struct Location {
    pub name: String,
    pub line: usize,
    pub column: usize,
    pub cell: String,
}

impl Location {
    /// The column counts from 0.
    pub fn new(name: &str, row: Line, column: usize, cell: &str) -> Self {
        Self {
            name: name.into(),
            line: row.number,
            column,
            cell: cell.chars().take(LONGEST_CELL).collect(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, line, column, cell } = self;
        write!(f, "{name}, line {line}, column {}: {}", column + 1, excerpt(cell))
    }
}

/// Lines that are not read.
#[derive(Clone, Copy, Default)]
pub struct SkippedLines<'a> {
    first_and_last: Option<[Line<'a>; 2]>,
    count: usize,
}

impl<'a> SkippedLines<'a> {
    pub fn add(&mut self, line: Line<'a>) {
        *self = self.followed_by(Self { first_and_last: Some([line; 2]), count: 1 });
    }

    pub fn followed_by(self, later: Self) -> Self {
        let first_and_last = match (self.first_and_last, later.first_and_last) {
            (Some([first, _]), Some([_, last])) => Some([first, last]),
            (earlier, later) => earlier.or(later),
        };
        Self { first_and_last, count: self.count + later.count }
    }

    /// It is told what to call one such line, and several.
    pub fn notice(self, name: &str, [one, several]: [&str; 2]) -> Option<String> {
        let [(first, from), (last, to)] =
            self.first_and_last?.map(|line| (line.number, excerpt(line.whole.trim())));
        Some(match self.count {
            1 => format!("{name}: skipped line {first} as {one}: {from}"),
            count if count == last - first + 1 => {
                format!("{name}: skipped lines {first} to {last} as {several}: {from} to {to}")
            }
            count => format!(
                "{name}: skipped {count} lines between {first} and {last} as {several}: {from} to {to}"
            ),
        })
    }
}
