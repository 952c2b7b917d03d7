//! What a table's heading and first row say of its columns: their names, and which are empty.

use super::cells::Separator;
use super::layout::TableLayout;
use super::lines::Line;
use crate::add::excerpt::excerpt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

/// A line of the heading that has a name for each column of values.
pub struct ColumnNames {
    /// Where they are, and the first of them.
    pub described: String,
    /// By `--skip-lines`. The line may then as well be a row.
    pub is_skipped: bool,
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

impl ColumnNames {
    pub fn of(line: Line, layout: &TableLayout, is_skipped: bool) -> Option<Self> {
        let (text, count) = (line.uncommented(), layout.value_columns.len());
        let filled = |separator: Separator| separator.texts(text).filter(|cell| !cell.is_empty());
        // A header in a comment need not have the rows' separator.
        let others = [Separator::Comma, Separator::Semicolon, Separator::Tab, Separator::Space];
        let width = layout.separator.width(text);
        let is_short = layout.is_header_short
            && layout.header.is_some_and(|header| header.number == line.number);
        let has_own_places = width == layout.value_columns.end
            || (width > layout.value_columns.end && layout.separator != Separator::Space);
        let (all, of_values) = if is_short || has_own_places {
            let start = layout.value_columns.start - usize::from(is_short);
            (hashes(layout.separator.texts(text).take(width)), start..start + count)
        } else if text.contains('\t') && filled(Separator::Tab).count() > count {
            // Tabs that were read as spaces, so it is not known which columns are the empty ones.
            (hashes(filled(Separator::Tab)), 0..0)
        } else {
            let fitting = [layout.separator]
                .into_iter()
                .chain(others)
                .find(|&each| filled(each).count() == count)?;
            (hashes(filled(fitting)), 0..count)
        };
        let described = format!("line {} has {}", line.number, excerpt(text.trim()));
        Some(Self { described, is_skipped, all, of_values })
    }

    pub fn of_labels<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> Self {
        let first = Vec::from_iter(labels.clone().take(10)).join(", ");
        let all = hashes(labels);
        let described = format!("column 1 has {}", excerpt(&first));
        Self { described, is_skipped: false, of_values: 0..all.len(), all }
    }
}

/// That of an empty name, which is not compared.
pub const UNNAMED: u64 = 0;

/// Case is ignored, unless it may be all that tells two names apart, as with `t` and `T`.
fn hashes<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<u64> {
    let caseless = |name: &str| hash(name, |c| c.to_lowercase().next().unwrap_or(c));
    let mut all = Vec::from_iter(names.clone().map(caseless));
    all.sort_unstable();
    let has_duplicates = all.windows(2).any(|pair| pair[0] == pair[1] && pair[0] != UNNAMED);
    all.clear();
    all.extend(names.map(|name| if has_duplicates { hash(name, |c| c) } else { caseless(name) }));
    all
}

fn hash(name: &str, fold: fn(char) -> char) -> u64 {
    if name.is_empty() {
        return UNNAMED;
    }
    let mut hasher = DefaultHasher::new();
    name.trim_end_matches([',', ';'])
        .chars()
        .filter(|&c| c != '\r')
        .for_each(|c| fold(c).hash(&mut hasher));
    hasher.finish()
}

/// `trailing` is the number of empty cells that every row ends in.
pub fn empty_columns(layout: &TableLayout, trailing: usize) -> Vec<Gap> {
    let (text, value_columns) = (layout.first_row.text, &layout.value_columns);
    let header = layout.header.map_or("", |header| header.text);
    // Between spaces there are no empty cells, but tabs may show them, and so may single spaces under a header.
    let spaced_like = |line: &str| {
        line.split(' ').count() == text.split(' ').count() && !line.split(' ').any(str::is_empty)
    };
    let strict = if text.contains('\t') { Some('\t') } else { spaced_like(header).then_some(' ') };
    if layout.separator == Separator::Space {
        return strict.map_or(Vec::new(), |strict| between_spaces(text, strict, layout.labels));
    }
    let named = (layout.separator.width(header) + usize::from(layout.is_header_short))
        .saturating_sub(value_columns.end);
    let before =
        Gap { position: 0, place: layout.labels + 1, len: value_columns.start - layout.labels };
    let after = Gap {
        position: value_columns.len(),
        place: value_columns.end + 1,
        len: named.max(trailing),
    };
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
