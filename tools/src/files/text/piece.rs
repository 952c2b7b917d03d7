//! The values of one part of a table, and what else its rows held.

use super::place::Place;

/// Each type holds the values of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holding {
    #[default]
    Integers,
    Floats,
    Complex,
}

/// A run of empty rows. Its numbers count from the start of its piece, which keeps it small.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EmptyRows {
    pub rows_above: u32,
    pub lines_above: u32,
    pub len: u32,
}

#[derive(Default)]
pub struct Piece {
    pub holding: Holding,
    /// The bits of the elements, row by row.
    pub words: Vec<u64>,
    pub rows: usize,
    pub first_line: usize,
    /// A line for each row.
    pub labels: String,
    pub empty_rows: Vec<EmptyRows>,
    /// The fewest empty cells that a row ends in.
    pub fewest_trailing: usize,
    /// Which integers were written as `-0`. They keep the sign if the sum is made in floats.
    pub negative_zeros: Vec<usize>,
    pub has_negative: bool,
    /// The bits of every integer's magnitude together, so none is larger.
    pub magnitudes: u64,
    /// The first integer that is too large for `i64`, and the first that no 64-bit type holds.
    pub first_unsigned: Option<Place>,
    pub first_too_wide: Option<Place>,
    /// The first integer that a float would round.
    pub first_inexact: Option<Place>,
}

impl Holding {
    pub fn words_an_element(self) -> usize {
        if self == Self::Complex { 2 } else { 1 }
    }
}

impl Piece {
    pub fn note_empty_row(&mut self, line: usize) {
        let (rows_above, lines_above) = (self.rows as u32, (line - self.first_line) as u32);
        match self.empty_rows.last_mut() {
            Some(run) if run.rows_above == rows_above => run.len += 1,
            _ => self.empty_rows.push(EmptyRows { rows_above, lines_above, len: 1 }),
        }
    }

    pub fn add_label(&mut self, cell: &str, is_last: bool) {
        self.labels.push_str(cell);
        self.labels.push(if is_last { '\n' } else { ',' });
    }

    /// Gives back the room that was not needed, and says how many bytes are kept.
    pub fn shrink(&mut self) -> usize {
        self.words.shrink_to_fit();
        self.labels.shrink_to_fit();
        self.empty_rows.shrink_to_fit();
        self.negative_zeros.shrink_to_fit();
        size_of_val(&self.words[..])
            + self.labels.len()
            + size_of_val(&self.empty_rows[..])
            + size_of_val(&self.negative_zeros[..])
    }
}
