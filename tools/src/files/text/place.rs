//! Names a cell in a message.

use super::lines::Line;
use crate::files::excerpt::excerpt;
use std::fmt;

/// A cell, as messages name it.
pub struct Place {
    pub name: String,
    pub line: usize,
    pub column: usize,
    pub cell: String,
}

impl Place {
    /// The column counts from 0.
    pub fn new(name: &str, row: Line, column: usize, cell: &str) -> Self {
        Self { name: name.into(), line: row.number, column, cell: cell.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, line, column, cell } = self;
        write!(f, "{name}, line {line}, column {}: {}", column + 1, excerpt(cell))
    }
}
