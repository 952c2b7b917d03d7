//! Tells the titles and headers above a table from its first row.

use super::lines::{Line, Separator, Splitter};
use super::number::{is_failed_number, is_number};

/// The number of the first data line, if there is one.
///
/// That is the first line of nothing but numbers, or a line just above it that looks like a row
/// with a fault. Such a row is then refused, where skipping it would lose data.
pub fn first_row<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    splitter: &mut Splitter,
) -> Option<usize> {
    let is_spaced = splitter.separator == Separator::Space;
    let mut above: Vec<(usize, Look)> = Vec::new();
    let title = numeric_title(lines.clone(), splitter);
    for line in lines.filter(|line| Some(line.number) != title) {
        let cells = splitter.cells(line.text);
        let filled = || cells.iter().filter(|cell| !cell.is_empty());
        let Some(first) = filled().next() else {
            if line.is_missing_value() {
                above.push((line.number, Look { width: 1, is_like_row: true, ..Look::default() }));
            }
            continue;
        };
        let width = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        if filled().all(|cell| is_number(cell)) {
            let is_row = |(_, look): &&(usize, Look)| look.is_row_of(width);
            return Some(
                above.iter().rev().take_while(is_row).last().map_or(line.number, |row| row.0),
            );
        }
        let has_number = filled().any(|cell| is_number(cell));
        let has_no_name = filled().all(|cell| is_number(cell) || is_failed_number(cell));
        // Between spaces, "Table 1" is two cells.
        let is_like_row = is_number(first) || (has_number && !is_spaced) || has_no_name;
        let leading_numbers = cells.iter().take_while(|cell| is_number(cell)).count();
        let is_only_values = has_number && has_no_name;
        let look = Look { width, leading_numbers, has_number, is_like_row, is_only_values };
        above.push((line.number, look));
    }
    // With no clean row, the fault is in the last run of lines that have numbers.
    let is_numeric = |(_, look): &&(usize, Look)| look.has_number || look.is_like_row;
    above
        .iter()
        .rev()
        .skip_while(|line| !is_numeric(line))
        .take_while(is_numeric)
        .last()
        .map(|row| row.0)
}

/// A lone number, such as a year, above a header of several words.
fn numeric_title<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    splitter: &mut Splitter,
) -> Option<usize> {
    let mut counts = lines.filter_map(|line| {
        let cells = splitter.cells(line.text);
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let numbers = cells.iter().filter(|cell| is_number(cell)).count();
        (filled > 0).then_some((line.number, filled, numbers))
    });
    match [counts.next()?, counts.next()?, counts.next()?] {
        [(title, 1, 1), (_, names @ 2.., 0), (_, _, numbers)] if numbers == names => Some(title),
        _ => None,
    }
}

#[derive(Default)]
struct Look {
    width: usize,
    leading_numbers: usize,
    has_number: bool,
    is_like_row: bool,
    /// Numbers, and cells such as `NA` that stand for them.
    is_only_values: bool,
}

impl Look {
    /// A row may be wider than the table, with a remark beside it, or be cut short.
    fn is_row_of(&self, width: usize) -> bool {
        (self.is_like_row && self.width == width)
            || self.leading_numbers >= width
            || self.is_only_values
    }
}
