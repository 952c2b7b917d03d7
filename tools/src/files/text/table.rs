//! A table's values and its layout.

use super::body::Part;
use super::names::{Gap, Names, empty_columns};
use super::piece::{Holding, Piece};
use super::place::Skipped;
use super::rows::Reader;
use super::work::read_pieces;
use crate::files::array_type::ArrayType;
use crate::files::shape::Shape;
use crate::progress::Task;
use anyhow::Result;
use vecadd_host::internal::Dtype;

const FLOAT: ArrayType = ArrayType::real(Dtype::F64);

pub struct Table {
    pub array_type: ArrayType,
    pub rows: usize,
    pub columns: usize,
    /// Says which integer would change if the sum were made in floats.
    pub first_inexact: Option<String>,
    /// Each with the number of rows before it. They are never joined, which would take twice the memory.
    pieces: Vec<(usize, Piece)>,
    pub(super) names: Vec<Names>,
    pub(super) empty_columns: Vec<Gap>,
}

impl Table {
    pub fn empty() -> Self {
        let (pieces, names, empty_columns) = Default::default();
        Self {
            array_type: FLOAT,
            rows: 0,
            columns: 1,
            first_inexact: None,
            pieces,
            names,
            empty_columns,
        }
    }

    /// Also gives the comments among the rows.
    pub(super) fn read<'a>(
        reader: &Reader<'a>,
        parts: &[Part<'a>],
        names: Vec<Names>,
        task: &dyn Task,
    ) -> Result<(Self, Skipped<'a>)> {
        let (read, too_wide) = read_pieces(reader, parts, task)?;
        let (mut table, mut comments) =
            (Self { columns: reader.grid.span.len(), names, ..Self::empty() }, Skipped::default());
        for (piece, skipped) in read {
            let before = table.rows;
            (table.rows, comments) = (before + piece.rows, comments.followed_by(skipped));
            table.pieces.push((before, piece));
        }
        table.array_type = match table.pieces().map(|piece| piece.holding).max().unwrap_or_default()
        {
            Holding::Integers => {
                ArrayType::WIDEST_INTEGERS
                    [usize::from(table.pieces().any(|piece| piece.first_unsigned.is_some()))]
            }
            Holding::Floats => FLOAT,
            Holding::Complex => ArrayType::COMPLEX128,
        };
        let inexact = table.pieces().find_map(|piece| piece.first_inexact.as_ref());
        table.first_inexact = too_wide.or(inexact
            .map(|place| format!("{place} would be rounded, since the sum is made in floats")));
        table.empty_columns = empty_columns(
            reader.grid,
            table.pieces().map(|piece| piece.fewest_trailing).min().unwrap_or(0),
        );
        Ok((table, comments))
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> + Clone {
        self.pieces.iter().map(|(_, piece)| piece)
    }

    /// One row or one column is a vector, as for `numpy.loadtxt`.
    pub fn shape(&self) -> Shape {
        Shape(match [self.rows, self.columns] {
            [1, len] | [len, 1] => vec![len],
            both => both.into(),
        })
    }

    /// No integer of the table is outside these.
    pub fn bounds(&self) -> [i128; 2] {
        let largest = i128::from(self.pieces().fold(0, |all, piece| all | piece.magnitudes));
        [if self.pieces().any(|piece| piece.has_negative) { -largest } else { 0 }, largest]
    }

    /// The pieces from the one with this element on, each with the index of its first element.
    fn pieces_from(&self, element: usize) -> impl Iterator<Item = (usize, &Piece)> {
        let first = self
            .pieces
            .partition_point(|(before, piece)| (before + piece.rows) * self.columns <= element);
        self.pieces[first..].iter().map(|(before, piece)| (before * self.columns, piece))
    }

    /// Fills `out` with the bytes of the elements from `first` on.
    pub fn copy(&self, first: usize, mut out: &mut [u8]) {
        for (start, piece) in self.pieces_from(first) {
            let stored = &bytemuck::cast_slice(&piece.words)
                [first.saturating_sub(start) * self.array_type.size()..];
            let filled;
            (filled, out) = out.split_at_mut(stored.len().min(out.len()));
            filled.copy_from_slice(&stored[..filled.len()]);
            if out.is_empty() {
                break;
            }
        }
    }

    /// Which of the `len` integers from `first` on were written as `-0`, counting from `first`.
    pub fn negative_zeros(&self, first: usize, len: usize) -> impl Iterator<Item = usize> {
        self.pieces_from(first).take_while(move |&(start, _)| start < first + len).flat_map(
            move |(start, piece)| {
                let zeros = &piece.negative_zeros
                    [piece.negative_zeros.partition_point(|index| start + index < first)..];
                zeros
                    .iter()
                    .map(move |index| start + index - first)
                    .take_while(move |&index| index < len)
            },
        )
    }

    /// Each row's label. There are none if the table has none.
    pub(super) fn labels(&self) -> impl Iterator<Item = &str> + Clone {
        self.pieces().flat_map(|piece| piece.labels.split_terminator('\n'))
    }

    /// In order. A run that crosses from one piece to the next comes as two.
    pub(super) fn empty_rows(&self) -> impl Iterator<Item = Gap> {
        self.pieces.iter().flat_map(move |(before, piece)| {
            piece.empty_rows.iter().map(move |run| Gap {
                position: before + run.rows_above as usize,
                place: piece.first_line + run.lines_above as usize,
                len: run.len as usize,
            })
        })
    }
}
