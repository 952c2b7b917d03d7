//! A table's values under one reading, and what it keeps of its form.

use super::cells::Separator;
use super::layout::{Fit, Layout, Role};
use super::left_out::LeftOut;
use super::number::DecimalMark;
use super::rows::{Found, Parser, Stop};
use crate::files::array_type::{ArrayType, Kind};
use crate::files::{ordered, shape::Shape};
use crate::host_memory;
use anyhow::Result;
use std::ops::{ControlFlow, Range};
use std::sync::Mutex;
use vecadd_host::base::zeroed_vec;

type Chunks<'a> = [(&'a str, Range<usize>)];

#[derive(Default)]
pub struct Table {
    pub array_type: ArrayType,
    pub rows: usize,
    pub columns: usize,
    /// Row by row.
    pub bits: Vec<u64>,
    pub found: Found,
    pub left_out: LeftOut,
    pub separator: Separator,
    /// `None` if both marks give these values.
    pub mark: Option<DecimalMark>,
    pub fit: Fit,
}

impl Table {
    /// Parses on all cores, as this kind of number or else as the narrowest that holds every value.
    pub fn read(layout: &Layout, chunks: &Chunks, mark: DecimalMark, kind: Kind) -> Result<Self> {
        let (file, columns) = (layout.file, layout.count(Role::Value));
        let parts = if kind == Kind::Complex { 2 } else { 1 };
        // A value takes at least a digit and a separator.
        let most = |text: &str, lines: usize| parts * (lines * columns).min(text.len().div_ceil(2));
        let rooms = Vec::from_iter(chunks.iter().map(|(text, lines)| most(text, lines.len())));
        let len: usize = rooms.iter().sum();
        host_memory::require(8 * len as u128, &format!("the numbers of {}", file.name))?;
        // Each chunk writes to its own part, as if all its lines were rows.
        let mut bits = zeroed_vec::<u64>(len)?;
        let mut rest = &mut bits[..];
        let outs = rooms.iter().filter_map(|&room| rest.split_off_mut(..room));
        let outs = Vec::from_iter(outs.map(Mutex::new));
        let parse = |index: usize, found: &mut Found| {
            let out = &mut outs[index].lock().expect("only this call locks it");
            let parser = Parser { layout, mark, kind, out, found: Found::default() };
            *found = parser.parse(chunks[index].0, chunks[index].1.start);
            Ok(())
        };
        let task = file.progress.begin(chunks.len() as u64);
        task.describe(format!("reading {}", file.name));
        let lines = vec![Role::Label; chunks[0].1.start - 1];
        let (mut found, mut lens) = (Found { lines, ..Found::default() }, Vec::new());
        _ = ordered::for_each(chunks.len(), file.threads, parse, |next| {
            task.reach(lens.len() as u64);
            lens.push(next.len);
            found.append(std::mem::take(next), chunks[lens.len() - 1].1.start);
            Ok(found.stop.as_ref().map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(())))
        })?;
        close_up(&mut bits, &rooms, &lens);

        let integers = ArrayType::WIDEST_INTEGERS.into_iter().find(|it| it.holds(found.bounds));
        let overflow = integers.is_none().then_some(&Stop::Needs(Kind::Float));
        if let Some(&Stop::Needs(wider)) = found.stop.as_ref().or(overflow) {
            drop((bits, found, task));
            return Self::read(layout, chunks, mark, wider);
        }
        let floats = ArrayType { is_complex: kind == Kind::Complex, ..ArrayType::default() };
        let array_type = integers.filter(|_| kind == Kind::Signed).unwrap_or(floats);
        let (rows, separator, fit) = (bits.len() / parts / columns, layout.separator, layout.fit);
        // Between commas, only a quoted cell can have a comma.
        let marks = ['.', if separator == Separator::Comma { '"' } else { ',' }];
        let has_mark = || marks.iter().any(|&mark| chunks.iter().any(|it| it.0.contains(mark)));
        let mark = Some(mark).filter(|_| (kind != Kind::Signed || found.has_groups) && has_mark());
        let left_out = LeftOut::of(layout, &found, rows);
        Ok(Self { array_type, rows, columns, bits, found, left_out, separator, mark, fit })
    }

    /// One row or one column is a vector, as for `numpy.loadtxt`.
    pub fn shape(&self) -> Shape {
        let Self { rows, columns, .. } = *self;
        Shape(if rows.min(columns) <= 1 { vec![rows * columns] } else { vec![rows, columns] })
    }

    /// Which of the `len` integers from `first` on were written as `-0`, counting from `first`.
    pub fn negative_zeros(&self, first: usize, len: usize) -> impl Iterator<Item = usize> {
        let all = &self.found.negative_zeros;
        let [start, end] = [first, first + len].map(|edge| all.partition_point(|&it| it < edge));
        all[start..end].iter().map(move |index| index - first)
    }

    /// The nearest floats to a row's values.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        let (kind, len) = (self.array_type.kind(), self.columns * self.array_type.parts());
        self.bits.iter().skip(row * len).take(len).map(move |&bits| match kind {
            Kind::Signed => bits as i64 as f64,
            Kind::Unsigned => bits as f64,
            _ => f64::from_bits(bits),
        })
    }

    pub fn first_row_unlike(&self, other: &Self) -> Option<usize> {
        let bits = |row| [self, other].map(|table| table.row(row).map(f64::to_bits));
        (0..self.rows.max(other.rows)).map(bits).position(|[own, others]| own.ne(others))
    }

    pub fn line_of(&self, row: usize) -> usize {
        let roles = self.found.lines.iter().chain(std::iter::repeat(&Role::Value));
        (1..).zip(roles).filter(|it| *it.1 == Role::Value).nth(row).map_or(0, |it| it.0)
    }
}

/// Moves the values together, where blank lines and comments left room unused.
fn close_up(bits: &mut Vec<u64>, rooms: &[usize], lens: &[usize]) {
    let (mut from, mut to) = (0, 0);
    for (room, len) in rooms.iter().zip(lens) {
        if from > to {
            bits.copy_within(from..from + len, to);
        }
        (from, to) = (from + room, to + len);
    }
    bits.truncate(to);
}
