//! Reads the rows of one part of a table, and finds each way in which they do not fit the grid.

use super::body::Part;
use super::cells::Separator;
use super::faults::{empty_cell, hidden_number, misfit, not_a_number};
use super::grid::Grid;
use super::lines::Line;
use super::number::{Mark, Number};
use super::piece::{Holding, Piece};
use super::place::{Place, Skipped};
use super::plain_row::Scanner;
use anyhow::Error;
use vecadd_platform::memory::ask_for_huge_pages;

/// Why a part was not read to its end.
pub enum Stop {
    /// A cell needs this type, so the part is read again.
    Needs(Holding),
    Fault(Error),
}

pub struct Reader<'a> {
    pub grid: &'a Grid<'a>,
    pub mark: Mark,
    /// What settled the mark, to follow "as".
    pub mark_reason: &'a str,
    /// Off only where a test compares the two ways.
    pub takes_short_cuts: bool,
}

/// A value takes at least a digit and a separator.
pub fn most_words(part: Part, holding: Holding) -> usize {
    part.text.len().div_ceil(2) * holding.words_an_element()
}

impl<'a> Reader<'a> {
    /// Also gives the comments among the rows.
    pub fn read(&self, part: Part<'a>, holding: Holding) -> Result<(Piece, Skipped<'a>), Stop> {
        let Part { text, first_line, .. } = part;
        let mut words = Vec::with_capacity(most_words(part, holding));
        ask_for_huge_pages(words.spare_capacity_mut());
        let mut piece =
            Piece { holding, words, first_line, fewest_trailing: usize::MAX, ..Piece::default() };
        let (mut scanner, mut number, mut comments) =
            (Scanner::new(text, self.grid.separator, self.mark), first_line, Skipped::default());
        loop {
            if self.takes_short_cuts {
                number += scanner.read_rows(self.grid, &mut piece);
            }
            let Some(whole) =
                text.get(scanner.at..).and_then(|rest| rest.split_terminator('\n').next())
            else {
                break;
            };
            match Line::new(number, whole) {
                None => piece.note_empty_row(number),
                Some(line) if line.is_hashes && number >= self.grid.first_row.number => {
                    return Err(Stop::Fault(hidden_number(self.grid, line)));
                }
                Some(line) if line.is_comment => {
                    if number > self.grid.first_row.number {
                        comments.add(line);
                    }
                    if line.is_numeric() {
                        piece.note_empty_row(number);
                    }
                }
                Some(row) => self.read_row(row, &mut piece)?,
            }
            (scanner.at, number) = (scanner.at + whole.len() + 1, number + 1);
        }
        Ok((piece, comments))
    }

    fn read_row(&self, row: Line<'a>, piece: &mut Piece) -> Result<(), Stop> {
        let grid @ Grid { separator, labels, span, .. } = self.grid;
        if separator.texts(row.text).all(str::is_empty) {
            if span.len() == 1 && row.is_missing_value() {
                return Err(Stop::Fault(empty_cell(grid, row, 0)));
            }
            piece.note_empty_row(row.number);
            return Ok(());
        }
        for (cell, count) in separator.texts(row.text).zip(1..=*labels) {
            piece.add_label(cell, count == *labels);
        }
        // Split at its commas, `1,5 200,5` would give 1, 5200 and 5.
        let may_space_separate = *separator == Separator::Comma && !row.text.contains(['.', '"']);
        let (mut filled, mut cells) = (None, 0);
        for (column, cell) in grid
            .values(row)
            .inspect(|(column, _)| cells = column + 1)
            .filter(|(_, cell)| !cell.is_empty())
        {
            let so_far = filled.get_or_insert(column..column);
            if so_far.end != column {
                return Err(Stop::Fault(empty_cell(grid, row, so_far.end)));
            }
            so_far.end += 1;
            let place = || Place::new(grid.name, row, column, cell);
            let number =
                self.mark.read(cell).filter(|_| !(may_space_separate && cell.contains(' ')));
            push(
                number.ok_or_else(|| {
                    Stop::Fault(not_a_number(grid, &place(), self.mark, self.mark_reason))
                })?,
                place,
                piece,
            )?;
        }
        match filled {
            None => return Err(Stop::Fault(empty_cell(grid, row, span.start))),
            Some(filled) if filled != *span => return Err(Stop::Fault(misfit(grid, row, filled))),
            Some(_) => {
                (piece.rows, piece.fewest_trailing) =
                    (piece.rows + 1, piece.fewest_trailing.min(cells - span.end))
            }
        }
        Ok(())
    }
}

fn push(number: Number, place: impl Fn() -> Place, piece: &mut Piece) -> Result<(), Stop> {
    match (number, piece.holding) {
        (Number::Complex(..), Holding::Integers | Holding::Floats) => {
            return Err(Stop::Needs(Holding::Complex));
        }
        (Number::Float(_), Holding::Integers) => return Err(Stop::Needs(Holding::Floats)),
        (Number::Integer(value, nearest), Holding::Integers) => {
            if value == 0 && nearest.is_sign_negative() {
                piece.negative_zeros.push(piece.words.len());
            }
            piece.has_negative |= value < 0;
            piece.magnitudes |= value.unsigned_abs() as u64;
            match (i64::try_from(value), u64::try_from(value)) {
                (Ok(_), _) => {}
                (_, Ok(_)) => _ = piece.first_unsigned.get_or_insert_with(&place),
                _ => _ = piece.first_too_wide.get_or_insert_with(&place),
            }
            piece.words.push(value as u64);
        }
        (_, holding) => piece
            .words
            .extend(number.parts()[..holding.words_an_element()].iter().map(|part| part.to_bits())),
    }
    if matches!(number, Number::Integer(exact, nearest) if nearest.abs() > 9e15 && nearest as i128 != exact)
    {
        piece.first_inexact.get_or_insert_with(place);
    }
    Ok(())
}
