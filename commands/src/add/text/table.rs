//! A table's values and its layout.

use super::chunks::Chunk;
use super::columns::{ColumnNames, Gap, empty_columns};
use super::location::SkippedLines;
use super::parallel::{MemoryBudget, parse_chunks};
use super::rows::{ParsedChunk, RowParser};
use super::values::{ValueType, Values};
use crate::add::array_type::ArrayType;
use crate::add::shape::Shape;
use crate::shared::Task;
use anyhow::Result;
use vecadd_host::element::Dtype;

const FLOAT: ArrayType = ArrayType::real(Dtype::F64);

pub struct Table {
    pub array_type: ArrayType,
    pub rows: usize,
    pub columns: usize,
    /// Says which integer would change if the sum were made in floats.
    pub first_inexact: Option<String>,
    /// Each with the number of rows before it. They are never joined, which would take twice the memory.
    chunks: Vec<(usize, ParsedChunk)>,
    pub(super) names: Vec<ColumnNames>,
    pub(super) empty_columns: Vec<Gap>,
}

impl Table {
    pub fn empty() -> Self {
        let (first_inexact, chunks, names, empty_columns) = Default::default();
        Self { array_type: FLOAT, rows: 0, columns: 1, first_inexact, chunks, names, empty_columns }
    }

    /// Also gives the comments among the rows.
    pub(super) fn read<'a>(
        parser: &RowParser<'a>,
        chunks: &[Chunk<'a>],
        names: Vec<ColumnNames>,
        task: &dyn Task,
    ) -> Result<(Self, SkippedLines<'a>)> {
        let mut table = Self { columns: parser.layout.value_columns.len(), names, ..Self::empty() };
        let (mut comments, budget) =
            (SkippedLines::default(), MemoryBudget::new(parser.layout.name));
        for (chunk, skipped) in parse_chunks(parser, chunks, &budget, task)? {
            let before = table.rows;
            (table.rows, comments) = (before + chunk.rows, comments.followed_by(skipped));
            table.chunks.push((before, chunk));
        }
        table.unify_types(&budget)?;
        let trailing = table.chunks.iter().map(|(_, chunk)| chunk.min_trailing_empty).min();
        table.empty_columns = empty_columns(parser.layout, trailing.unwrap_or(0));
        Ok((table, comments))
    }

    /// Gives every chunk the type that holds the whole table.
    fn unify_types(&mut self, budget: &MemoryBudget) -> Result<()> {
        let has_negative = self.values().any(|values| values.has_negative);
        let overflow = (self.values().find_map(|values| values.first_overflow(has_negative)))
            .filter(|_| !self.values().any(|values| values.has_non_integer));
        let least = if overflow.is_some() { ValueType::Float } else { ValueType::Integer };
        let widest = self.values().map(|values| values.value_type).fold(least, Ord::max);
        let inexact = self.values().find_map(|values| values.first_inexact.as_ref());
        self.first_inexact = overflow
            .map(|location| format!("{location} does not fit a 64-bit integer with the others"))
            .or(inexact.map(|location| {
                format!("{location} would be rounded, since the sum is made in floats")
            }));
        let is_unsigned = self.values().any(|values| values.first_unsigned.is_some());
        self.array_type = match widest {
            ValueType::Integer => ArrayType::WIDEST_INTEGERS[usize::from(is_unsigned)],
            ValueType::Float => FLOAT,
            ValueType::Complex => ArrayType::COMPLEX128,
        };
        for (_, ParsedChunk { rows, values, .. }) in &mut self.chunks {
            budget.take(
                *rows * self.columns * self.array_type.size() - size_of_val(&values.bits[..]),
            )?;
            values.widen(widest);
        }
        Ok(())
    }

    fn values(&self) -> impl Iterator<Item = &Values> {
        self.chunks.iter().map(|(_, chunk)| &chunk.values)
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
        let largest = i128::from(self.values().fold(0, |all, values| all | values.magnitudes));
        [if self.values().any(|values| values.has_negative) { -largest } else { 0 }, largest]
    }

    /// Each chunk's values from those with this element on, and the index of the chunk's first element.
    fn values_from(&self, element: usize) -> impl Iterator<Item = (usize, &Values)> {
        let first = self
            .chunks
            .partition_point(|(before, chunk)| (before + chunk.rows) * self.columns <= element);
        self.chunks[first..].iter().map(|(before, chunk)| (before * self.columns, &chunk.values))
    }

    /// Fills `out` with the bytes of the elements from `first` on.
    pub fn copy(&self, first: usize, mut out: &mut [u8]) {
        for (start, values) in self.values_from(first) {
            let stored = &bytemuck::cast_slice(&values.bits)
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
        self.values_from(first).take_while(move |&(start, _)| start < first + len).flat_map(
            move |(start, values)| {
                let zeros = &values.negative_zeros
                    [values.negative_zeros.partition_point(|index| start + index < first)..];
                zeros
                    .iter()
                    .map(move |index| start + index - first)
                    .take_while(move |&index| index < len)
            },
        )
    }

    /// Each row's label. There are none if the table has none.
    pub(super) fn labels(&self) -> impl Iterator<Item = &str> + Clone {
        self.chunks.iter().flat_map(|(_, chunk)| chunk.labels.split_terminator('\n'))
    }

    /// In order. A run that crosses from one chunk to the next comes as two.
    pub(super) fn empty_rows(&self) -> impl Iterator<Item = Gap> {
        self.chunks.iter().flat_map(move |(before, chunk)| {
            chunk.empty_rows.iter().map(move |run| Gap {
                position: before + run.rows_above as usize,
                place: chunk.first_line + run.lines_above as usize,
                len: run.len as usize,
            })
        })
    }
}
