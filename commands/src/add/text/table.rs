//! A table's values and its layout.

use super::columns::{Gap, Names};
use super::errors::Fault;
use super::layout::Layout;
use super::lines::Lines;
use super::number::DecimalMark;
use super::rows::{Chunk, Parser};
use super::values::{ValueType, Values};
use crate::add::array_type::ArrayType;
use crate::add::shape::Shape;
use crate::shared::{Progress, bad_input, host_memory, units};
use anyhow::Result;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use vecadd_host::base::for_each_chunk;
use vecadd_host::element::Dtype;

/// Left free for the add itself.
const RESERVE_BYTES: u128 = 16 << 20;

#[derive(Default)]
pub struct Table {
    pub(super) array_type: Option<ArrayType>,
    pub rows: usize,
    pub columns: usize,
    /// Says which integer would change if the sum were made in floats.
    pub first_inexact: Option<String>,
    pub notices: Vec<String>,
    /// Whether the file has no heading, comment or label.
    pub is_whole_file: bool,
    /// Each with the number of rows before it. They are never joined, which would take twice the memory.
    pub(super) chunks: Vec<(usize, Chunk)>,
    pub(super) names: Option<Names>,
    pub(super) empty_columns: Vec<Gap>,
    /// The line and the values of a first row that could be a header.
    pub(super) rising: Option<(usize, Vec<u64>)>,
}

impl Table {
    /// Parses on all cores, within the memory that is free.
    pub(super) fn read(
        name: &str,
        layout: &Layout,
        mark: DecimalMark,
        body: Lines,
        progress: &dyn Progress,
    ) -> Result<Result<Self, Fault>> {
        let (chunks, free) = (body.chunks(), host_memory::available());
        let (limit, used) = ((free - RESERVE_BYTES.min(free / 2)) as usize, AtomicUsize::new(0));
        let take = |bytes| match used.fetch_add(bytes, Relaxed) + bytes <= limit {
            true => Ok(()),
            false => Err(bad_input!(
                "{name} is too large: its numbers need more than the {} of memory that is free\n  save it as .npy, which has no limit",
                units::bytes(limit as u128)
            )),
        };
        let parse = |lines: Lines| -> Result<Result<Chunk, Fault>> {
            // A value takes at least a digit and a separator, and may be stored as a complex number.
            let most = lines.text.len().div_ceil(2) * size_of::<[f64; 2]>();
            take(most)?;
            let mut parsed = Parser::new(name, layout, mark).parse(lines);
            used.fetch_sub(most, Relaxed);
            take(parsed.as_mut().map_or(0, Chunk::shrink_to_fit)).map(|()| parsed)
        };
        let (results, task) = (
            Vec::from_iter(chunks.iter().map(|_| OnceLock::new())),
            progress.begin(chunks.len() as u64),
        );
        task.describe(format!("reading {name}"));
        let first_failed = AtomicUsize::new(usize::MAX);
        for_each_chunk(chunks.len(), 1, &|indices| {
            for index in indices.filter(|&index| index < first_failed.load(Relaxed)) {
                if !matches!(results[index].get_or_init(|| parse(chunks[index])), Ok(Ok(_))) {
                    first_failed.fetch_min(index, Relaxed);
                }
                task.reach(index as u64);
            }
        });
        let mut table =
            Self { columns: layout.is_value.iter().filter(|&&is| is).count(), ..Self::default() };
        for result in results.into_iter().filter_map(OnceLock::into_inner) {
            match result? {
                Ok(chunk) => table.rows += table.chunks.push_mut((table.rows, chunk)).1.rows,
                Err(fault) => return Ok(Err(fault)),
            }
        }
        let (cells, mut position) =
            (table.chunks.iter().filter_map(|(_, chunk)| chunk.fewest_cells).min(), 0);
        for column in layout.labels..cells.unwrap_or(0).max(layout.named_columns) {
            match layout.is_value.get(column) {
                Some(true) => position += 1,
                _ => table.empty_columns.push(Gap { position, place: column + 1 }),
            }
        }
        table.unify_types(take).map(|()| Ok(table))
    }

    pub fn array_type(&self) -> ArrayType {
        self.array_type.unwrap_or(ArrayType::real(Dtype::F64))
    }

    /// Gives every chunk the type that holds the whole table.
    fn unify_types(&mut self, take: impl Fn(usize) -> Result<()>) -> Result<()> {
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
            ValueType::Integer => Some(ArrayType::WIDEST_INTEGERS[usize::from(is_unsigned)]),
            ValueType::Float => None,
            ValueType::Complex => Some(ArrayType::COMPLEX128),
        };
        let row_bytes = self.columns * self.array_type().size();
        for (_, Chunk { rows, values, .. }) in &mut self.chunks {
            take(*rows * row_bytes - size_of_val(&values.bits[..]))?;
            values.widen(widest);
        }
        Ok(())
    }

    fn values(&self) -> impl Iterator<Item = &Values> {
        self.chunks.iter().map(|(_, chunk)| &chunk.values)
    }

    pub(super) fn has_values_of(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|table| table.values().flat_map(|values| &values.bits));
        (self.rows, self.columns, self.array_type) == (other.rows, other.columns, other.array_type)
            && own.eq(others)
    }

    pub(super) fn has_groups(&self) -> bool {
        self.chunks.iter().any(|(_, chunk)| chunk.has_groups)
    }

    /// One row or one column is a vector, as for `numpy.loadtxt`.
    pub fn shape(&self) -> Shape {
        Shape(match [self.rows, self.columns] {
            [0, _] => vec![0],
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
                [first.saturating_sub(start) * self.array_type().size()..];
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

    /// The numbers of their lines.
    pub(super) fn comments(&self) -> impl Iterator<Item = usize> {
        self.chunks.iter().flat_map(|(_, chunk)| {
            chunk.comments.iter().map(|&above| chunk.first_line + above as usize)
        })
    }

    pub(super) fn empty_rows(&self) -> impl Iterator<Item = Gap> {
        self.chunks.iter().flat_map(|(before, chunk)| {
            let gap = move |&[rows, lines]: &[u32; 2]| Gap {
                position: before + rows as usize,
                place: chunk.first_line + lines as usize,
            };
            chunk.gaps.iter().map(gap)
        })
    }
}
