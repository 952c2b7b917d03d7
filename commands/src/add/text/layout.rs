//! What the first row shows of a table, and every other row must match.

use super::cells::Separator;
use super::lines::{CELLS_SAMPLED, Line};
use super::number::DecimalMark;
use std::ops::Range;

pub struct TableLayout<'a> {
    /// The file's.
    pub name: &'a str,
    pub separator: Separator,
    /// How many cells at the start of a row are its label.
    pub labels: usize,
    /// The columns that hold values.
    pub value_columns: Range<usize>,
    pub first_row: Line<'a>,
    pub second_row: Option<Line<'a>>,
    /// The line just above the first, unless that is blank or a comment.
    pub header: Option<Line<'a>>,
    /// Whether the header has no cell for the labels, as with R's `write.table`.
    pub is_header_short: bool,
    /// The number of a later line that is the header, if the first rows are in truth settings.
    pub possible_header: Option<usize>,
}

impl<'a> TableLayout<'a> {
    pub fn new(
        name: &'a str,
        separator: Separator,
        labels: usize,
        (first_row, second_row): (Line<'a>, Option<Line<'a>>),
        header: Option<Line<'a>>,
    ) -> Self {
        let start = labels
            + separator
                .texts(first_row.text)
                .skip(labels)
                .position(|cell| !cell.is_empty())
                .unwrap_or(0);
        let value_columns = start..separator.width(first_row.text).max(start + 1);
        let is_short = |header: Line| {
            let cells = separator.cells(header.text).count();
            cells + 1 == separator.cells(first_row.text).count()
                && cells + 1 >= value_columns.end
                && separator.width(header.text) == cells
        };
        let is_header_short = labels > 0 && header.is_some_and(is_short);
        Self {
            name,
            separator,
            labels,
            value_columns,
            first_row,
            second_row,
            header,
            is_header_short,
            possible_header: None,
        }
    }

    /// Whether a row that was split at commas may be a label, a space, and numbers with decimal commas.
    pub fn may_have_decimal_commas(&self, row: Line) -> bool {
        let mut values = Separator::Space.texts(row.text).skip(1).take(CELLS_SAMPLED).peekable();
        self.separator == Separator::Comma
            && self.header.is_none_or(|header| !header.text.contains(','))
            && Separator::Space.texts(row.text).next().is_some_and(|label| !label.contains(','))
            && values.peek().is_some()
            && values.all(|cell| DecimalMark::Comma.read(cell).is_some())
    }

    /// A row's cells after its label, each with its column.
    pub fn values(&self, row: Line<'a>) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        self.separator.texts(row.text).enumerate().skip(self.labels)
    }
}
