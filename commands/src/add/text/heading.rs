//! Tells the titles and headers above a table from its first row.

use super::cells::Separator;
use super::lines::{CELLS_SAMPLED, Line};
use super::number::{is_malformed_number, is_missing, is_number};
use std::collections::VecDeque;

/// Of the lines above the first clean row. Only the first and the last of them matter.
const LINES_REMEMBERED: usize = 10_000;

/// The first data line, if there is one. The first `labels` cells of each line are not looked at.
///
/// That is the first line of nothing but numbers, or a line just above it that looks like a row
/// with a fault. Such a row is then refused, where skipping it would lose data.
pub fn first_row<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    separator: Separator,
    labels: usize,
) -> Option<Line<'a>> {
    let mut above: VecDeque<LineSummary> = VecDeque::new();
    let title = numeric_title(lines.clone(), separator);
    for summary in lines
        .filter(|line| Some(line.number) != title)
        .filter_map(|line| LineSummary::of(line, separator, labels))
    {
        if summary.is_clean {
            let faulty = above.iter().rev().take_while(|earlier| earlier.is_row_of(summary.width));
            return Some(faulty.last().unwrap_or(&summary).line);
        }
        if above.len() == LINES_REMEMBERED {
            // The first rows are kept, since the message should name the very first.
            above.drain(LINES_REMEMBERED / 2..LINES_REMEMBERED * 3 / 4);
        }
        above.push_back(summary);
    }
    // With no clean row, the fault is in the last run of lines that have numbers.
    let is_numeric = |summary: &&LineSummary| summary.has_number || summary.is_like_row;
    above
        .iter()
        .rev()
        .skip_while(|summary| !is_numeric(summary))
        .take_while(is_numeric)
        .last()
        .map(|summary| summary.line)
}

/// A lone number, such as a year, above a header of several words.
fn numeric_title<'a>(lines: impl Iterator<Item = Line<'a>>, separator: Separator) -> Option<usize> {
    let mut counts = lines.filter_map(|line| {
        let filled = separator.texts(line.text).filter(|cell| !cell.is_empty()).take(CELLS_SAMPLED);
        let (count, numbers) =
            (filled.clone().count(), filled.clone().filter(|cell| is_number(cell)).count());
        let has_name = filled.clone().any(|cell| !is_malformed_number(cell));
        (count > 0).then_some((line.number, count, numbers, has_name))
    });
    match [counts.next()?, counts.next()?, counts.next()?] {
        [(title, 1, 1, _), (_, names @ 2.., 0, true), (_, _, numbers, _)] if numbers == names => {
            Some(title)
        }
        _ => None,
    }
}

struct LineSummary<'a> {
    line: Line<'a>,
    width: usize,
    leading_numbers: usize,
    has_number: bool,
    is_clean: bool,
    is_like_row: bool,
    /// It has only numbers and cells such as `NA` that stand for them, and is no lone date or the like.
    is_only_values: bool,
}

impl<'a> LineSummary<'a> {
    /// `None` for an empty row.
    fn of(line: Line<'a>, separator: Separator, labels: usize) -> Option<Self> {
        let cells = separator.texts(line.text).skip(labels);
        let filled = cells.clone().filter(|cell| !cell.is_empty()).take(CELLS_SAMPLED);
        let first = filled.clone().next().or(line.is_missing_value().then_some(""))?;
        let has_number = filled.clone().any(is_number);
        let has_no_name = filled.clone().all(|cell| is_number(cell) || is_malformed_number(cell));
        Some(Self {
            line,
            width: separator.width(line.text).saturating_sub(labels).max(1),
            leading_numbers: cells.take(CELLS_SAMPLED).take_while(|cell| is_number(cell)).count(),
            has_number,
            is_clean: has_number && filled.clone().all(is_number),
            // Between spaces, "Table 1" is two cells.
            is_like_row: is_number(first)
                || (has_number && separator != Separator::Space)
                || has_no_name,
            is_only_values: has_no_name
                && (has_number || (!first.is_empty() && filled.clone().all(is_missing))),
        })
    }

    /// A row may be wider than the table, with a remark beside it, or be cut short.
    fn is_row_of(&self, width: usize) -> bool {
        (self.is_like_row && self.width == width)
            || self.leading_numbers >= width
            || self.is_only_values
    }
}
