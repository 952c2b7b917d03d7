//! Parses the rows of one chunk, and finds each way in which they do not fit the layout.

use super::cells::{Cell, Separator};
use super::chunks::Chunk;
use super::errors::{empty_cell, hidden_number, not_a_number, ragged_row};
use super::layout::TableLayout;
use super::lines::Line;
use super::location::{Location, SkippedLines};
use super::number::DecimalMark;
use super::values::Values;
use anyhow::Result;
use memchr::memchr_iter;

pub struct RowParser<'a> {
    pub layout: &'a TableLayout<'a>,
    pub mark: DecimalMark,
    /// What settled the mark, to follow "as".
    pub mark_reason: &'a str,
}

#[derive(Default)]
pub struct ParsedChunk {
    pub values: Values,
    pub rows: usize,
    pub first_line: usize,
    /// A line for each row.
    pub labels: String,
    pub empty_rows: Vec<EmptyRows>,
    /// The fewest empty cells that a row ends in.
    pub min_trailing_empty: usize,
}

/// A run of empty rows. Its numbers count from the start of its chunk, which keeps it small.
pub struct EmptyRows {
    pub rows_above: u32,
    pub lines_above: u32,
    pub len: u32,
}

impl<'a> RowParser<'a> {
    /// Also gives the comments among the rows.
    pub fn parse(
        &self,
        Chunk { text, first_line }: Chunk<'a>,
    ) -> Result<(ParsedChunk, SkippedLines<'a>)> {
        let mut parsed =
            ParsedChunk { first_line, min_trailing_empty: usize::MAX, ..Default::default() };
        let (mut comments, mut buffer) = (SkippedLines::default(), String::new());
        let last_end = (!text.ends_with('\n')).then_some(text.len());
        let mut start = 0;
        for (number, end) in (first_line..).zip(memchr_iter(b'\n', text.as_bytes()).chain(last_end))
        {
            let whole = &text[start..end];
            start = end + 1;
            match Line::new(number, whole) {
                None => parsed.note_empty_row(number),
                Some(line) if line.is_only_hashes && number >= self.layout.first_row.number => {
                    return Err(hidden_number(self.layout, line));
                }
                Some(line) if line.is_comment => {
                    if number > self.layout.first_row.number {
                        comments.add(line);
                    }
                    if line.is_numeric() {
                        parsed.note_empty_row(number);
                    }
                }
                Some(row) => self.parse_row(row, &mut parsed, &mut buffer)?,
            }
        }
        Ok((parsed, comments))
    }

    fn parse_row(
        &self,
        row: Line<'a>,
        parsed: &mut ParsedChunk,
        buffer: &mut String,
    ) -> Result<()> {
        let layout @ TableLayout { separator, labels, value_columns, .. } = self.layout;
        // Split at its commas, `1,5 200,5` would give 1, 5200 and 5.
        let may_be_two_numbers = |cell: &str| {
            *separator == Separator::Comma
                && cell.bytes().any(|byte| byte == b' ')
                && !row.text.contains(['.', '"'])
        };
        let (mut filled, mut cells, labels_before) = (None, 0, parsed.labels.len());
        for Cell { text: cell, .. } in separator.cells(row.text) {
            let column = cells;
            cells += 1;
            if column < *labels {
                parsed.labels.extend([cell, if cells == *labels { "\n" } else { "," }]);
            } else if !cell.is_empty() {
                let so_far = filled.get_or_insert(column..column);
                if so_far.end != column {
                    return Err(empty_cell(layout, row, so_far.end));
                }
                so_far.end += 1;
                let location = || Location::new(layout.name, row, column, cell);
                match self.mark.read_reusing(cell, buffer) {
                    Some(number) if !may_be_two_numbers(cell) => {
                        parsed.values.push(number, location)
                    }
                    _ => {
                        return Err(not_a_number(
                            layout,
                            row,
                            &location(),
                            self.mark,
                            self.mark_reason,
                        ));
                    }
                }
            }
        }
        match filled {
            Some(filled) if filled != *value_columns => {
                return Err(ragged_row(layout, row, filled));
            }
            Some(_) => {
                parsed.rows += 1;
                parsed.min_trailing_empty =
                    parsed.min_trailing_empty.min(cells - value_columns.end);
            }
            None if separator.width(row.text) > 0 => {
                return Err(empty_cell(layout, row, value_columns.start));
            }
            None if value_columns.len() == 1 && row.is_missing_value() => {
                return Err(empty_cell(layout, row, 0));
            }
            None => {
                parsed.labels.truncate(labels_before);
                parsed.note_empty_row(row.number);
            }
        }
        Ok(())
    }
}

impl ParsedChunk {
    fn note_empty_row(&mut self, line: usize) {
        let (rows_above, lines_above) = (self.rows as u32, (line - self.first_line) as u32);
        match self.empty_rows.last_mut() {
            Some(run) if run.rows_above == rows_above => run.len += 1,
            _ => self.empty_rows.push(EmptyRows { rows_above, lines_above, len: 1 }),
        }
    }

    /// Says how many bytes are kept.
    pub fn shrink_to_fit(&mut self) -> usize {
        fn shrink<T>(list: &mut Vec<T>) -> usize {
            list.shrink_to_fit();
            size_of_val(&list[..])
        }
        self.labels.shrink_to_fit();
        self.labels.len()
            + shrink(&mut self.values.bits)
            + shrink(&mut self.values.negative_zeros)
            + shrink(&mut self.empty_rows)
    }
}
