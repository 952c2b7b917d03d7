//! What a table's heading and first row say of its columns: their names, and which are empty.

use super::cells::Separator;
use super::grid::Grid;
use super::lines::Line;
use crate::files::excerpt::excerpt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

/// A line of the heading that has a name for each column of values.
pub struct Names {
    pub line: usize,
    pub quoted: String,
    /// As hashes, since a header may be half of the file.
    pub all: Vec<u64>,
    /// Which of them head the values. The others head labels or empty columns.
    pub of_values: Range<usize>,
}

/// A run of empty rows or columns.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// How many rows or columns of values come before it.
    pub position: usize,
    /// The number of its first line or column.
    pub place: usize,
    pub len: usize,
}

impl Names {
    pub fn of(line: Line, grid: &Grid) -> Option<Self> {
        let (text, count) = (line.uncommented(), grid.span.len());
        let filled = |separator: Separator| separator.texts(text).filter(|cell| !cell.is_empty());
        // A header in a comment need not have the rows' separator.
        let others = [Separator::Comma, Separator::Semicolon, Separator::Tab, Separator::Space];
        let width = grid.separator.width(text);
        let is_short =
            grid.is_header_short && grid.header.is_some_and(|header| header.number == line.number);
        let has_own_places =
            width == grid.span.end || (width > grid.span.end && grid.separator != Separator::Space);
        let (all, of_values) = if is_short || has_own_places {
            let start = grid.span.start - usize::from(is_short);
            (grid.separator.texts(text).take(width).map(hash).collect(), start..start + count)
        } else if text.contains('\t') && filled(Separator::Tab).count() > count {
            // Tabs that were read as spaces, so it is not known which columns are the empty ones.
            (filled(Separator::Tab).map(hash).collect(), 0..0)
        } else {
            let fitting = [grid.separator]
                .into_iter()
                .chain(others)
                .find(|&each| filled(each).count() == count)?;
            (filled(fitting).map(hash).collect(), 0..count)
        };
        Some(Self { line: line.number, quoted: excerpt(text.trim()), all, of_values })
    }
}

/// That of an empty name, which is not compared.
pub const UNNAMED: u64 = 0;

fn hash(name: &str) -> u64 {
    if name.is_empty() {
        return UNNAMED;
    }
    let mut hasher = DefaultHasher::new();
    name.trim_end_matches([',', ';'])
        .chars()
        .flat_map(char::to_lowercase)
        .for_each(|c| c.hash(&mut hasher));
    hasher.finish()
}

/// `trailing` is the number of empty cells that every row ends in.
pub fn empty_columns(grid: &Grid, trailing: usize) -> Vec<Gap> {
    let (text, span) = (grid.first_row.text, &grid.span);
    let header = grid.header.map_or("", |header| header.text);
    // Between spaces there are no empty cells, but tabs may show them, and so may single spaces under a header.
    let spaced_like = |line: &str| {
        line.split(' ').count() == text.split(' ').count() && !line.split(' ').any(str::is_empty)
    };
    let strict = if text.contains('\t') { Some('\t') } else { spaced_like(header).then_some(' ') };
    if grid.separator == Separator::Space {
        return strict.map_or(Vec::new(), |strict| between_spaces(text, strict, grid.labels));
    }
    let named =
        (grid.separator.width(header) + usize::from(grid.is_header_short)).saturating_sub(span.end);
    let before = Gap { position: 0, place: grid.labels + 1, len: span.start - grid.labels };
    let after = Gap { position: span.len(), place: span.end + 1, len: named.max(trailing) };
    [before, after].into_iter().filter(|gap| gap.len > 0).collect()
}

fn between_spaces(row: &str, strict: char, labels: usize) -> Vec<Gap> {
    /// Two rows that agree for this many runs are laid out alike.
    const MOST_RUNS: usize = 10_000;
    let (mut gaps, mut position) = (Vec::<Gap>::new(), 0);
    for (cell, place) in row.split(strict).zip(1..).skip(labels) {
        match (cell.split_whitespace().count(), gaps.last_mut()) {
            (0, Some(gap)) if gap.position == position => gap.len += 1,
            (0, _) => gaps.push(Gap { position, place, len: 1 }),
            (values, _) => position += values,
        }
        if gaps.len() == MOST_RUNS {
            break;
        }
    }
    gaps
}
