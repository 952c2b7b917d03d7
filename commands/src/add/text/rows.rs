//! Parses one chunk of a table's rows.

use super::cells::{Separator, Splitter};
use super::errors::{Fault, Mistake, location};
use super::layout::Layout;
use super::lines::{Lines, is_blank, is_comment, is_numeric, without_remark, words};
use super::number::DecimalMark;
use super::values::Values;
use memchr::{memchr, memchr_iter};

#[derive(Default)]
pub struct Chunk {
    pub first_line: usize,
    pub rows: usize,
    pub values: Values,
    /// A line for each row.
    pub labels: String,
    /// For each empty row, the rows and the lines above it in this chunk.
    pub gaps: Vec<[u32; 2]>,
    /// The numbers of the comments' lines.
    pub comments: Vec<u32>,
    /// Whether a number has more than a decimal point in it, as `1,234.5` has.
    pub has_groups: bool,
    /// Of the row that has fewest, counting empty ones.
    pub fewest_cells: Option<usize>,
}

impl Chunk {
    /// Returns the bytes that it then holds.
    pub fn shrink_to_fit(&mut self) -> usize {
        self.values.bits.shrink_to_fit();
        self.gaps.shrink_to_fit();
        8 * (self.values.bits.len() + self.values.negative_zeros.capacity() + self.gaps.len())
            + self.labels.capacity()
            + 4 * self.comments.capacity()
    }
}

pub struct Parser<'a> {
    name: &'a str,
    layout: &'a Layout<'a>,
    mark: DecimalMark,
    splitter: Splitter,
    buffer: String,
}

impl<'a> Parser<'a> {
    pub fn new(name: &'a str, layout: &'a Layout, mark: DecimalMark) -> Self {
        Self {
            name,
            layout,
            mark,
            splitter: Splitter::new(layout.separator),
            buffer: String::new(),
        }
    }

    pub fn parse(&mut self, Lines { number: first_line, text }: Lines) -> Result<Chunk, Fault> {
        let [has_hash, has_quote] =
            [b'#', b'"'].map(|byte| memchr(byte, text.as_bytes()).is_some());
        let (mut chunk, mut start) = (Chunk { first_line, ..Chunk::default() }, 0);
        let is_spaced = |line: &&str| {
            self.layout.separator == Separator::Space
                && !line.contains("  ")
                && !(line.starts_with(' ') && self.layout.first_row.text.starts_with(' '))
        };
        let spaced_header = self.layout.end_of_heading.map(|line| line.text).filter(is_spaced);
        let ends = memchr_iter(b'\n', text.as_bytes())
            .chain((!text.ends_with('\n')).then_some(text.len()));
        for (above, end) in ends.enumerate() {
            let mut line = Lines { number: first_line + above, text: &text[start..end] };
            start = end + 1;
            let gap = [chunk.rows as u32, above as u32];
            if has_hash {
                line.text = without_remark(line.text);
                // Among rows, hashes alone may be a number that a spreadsheet hid.
                let is_among_rows =
                    self.layout.header.is_some() || line.number > self.layout.first_row.number;
                let is_hidden = is_among_rows
                    && line.text.starts_with("###")
                    && words(line.text).next().is_none();
                if is_comment(line.text)
                    && !is_hidden
                    && (self.layout.labels == 0
                        || self.row(line, true, &mut Chunk::default()).is_err())
                {
                    chunk.comments.push(above as u32);
                    chunk.gaps.extend(is_numeric(line.text).then_some(gap));
                    continue;
                }
            }
            match line.text.as_bytes().first() {
                Some(b'-'..=b'9') => {}
                _ if !is_blank(line.text) => {}
                _ => {
                    chunk.gaps.push(gap);
                    continue;
                }
            }
            if let Some(column) = spaced_header.and_then(|header| empty_under(header, line.text)) {
                return Err(Fault::new(
                    self.name,
                    self.layout,
                    line,
                    column,
                    Mistake::NoNumber(String::new(), self.mark),
                ));
            }
            self.row(line, has_quote, &mut chunk).map_err(|(column, mistake)| {
                Fault::new(self.name, self.layout, line, column, mistake)
            })?;
        }
        chunk.has_groups = !std::mem::take(&mut self.buffer).is_empty();
        Ok(chunk)
    }

    #[inline(always)]
    fn row(
        &mut self,
        line: Lines,
        has_quote: bool,
        chunk: &mut Chunk,
    ) -> Result<(), (usize, Mistake)> {
        let Self { name, layout, mark, splitter, buffer } = self;
        let (mut column, mut mistake) = (0, None);
        splitter.each(
            line.text,
            has_quote,
            #[inline(always)]
            |cell| {
                if mistake.is_some() {
                } else if layout.is_value.get(column) == Some(&true) {
                    match mark.read(cell, buffer) {
                        Some(number) => {
                            chunk.values.push(number, || location(name, line, column, cell))
                        }
                        None => mistake = Some((column, Mistake::NoNumber(cell.into(), *mark))),
                    }
                } else if column < layout.labels {
                    chunk.labels.extend([
                        if chunk.labels.is_empty() || chunk.labels.ends_with('\n') {
                            ""
                        } else {
                            " "
                        },
                        cell,
                    ]);
                } else if !cell.is_empty() {
                    mistake = Some((column, Mistake::Ragged));
                }
                column += 1;
            },
        );
        // A file that was cut short may end inside its quotes.
        if has_quote
            && layout.labels == 0
            && line.text.bytes().filter(|&byte| byte == b'"').count() % 2 == 1
        {
            mistake.get_or_insert((column - 1, Mistake::OpenQuote));
        }
        chunk.labels.extend((layout.labels > 0).then_some('\n'));
        (chunk.rows, chunk.fewest_cells) =
            (chunk.rows + 1, Some(column.min(chunk.fewest_cells.unwrap_or(column))));
        mistake
            .or((column < layout.is_value.len()).then_some((column, Mistake::Ragged)))
            .map_or(Ok(()), Err)
    }
}

/// pandas parts cells by single spaces, and writes nothing for a missing value.
fn empty_under(header: &str, row: &str) -> Option<usize> {
    let [names, cells] = [header, row].map(|line| line.trim_end_matches('\r').split(' '));
    let column = cells
        .clone()
        .zip(names.clone())
        .position(|(cell, name)| cell.is_empty() && !name.is_empty())?;
    let filled = cells.clone().filter(|cell| !cell.is_empty()).count();
    (names.clone().count() == cells.count() && filled < names.count()).then_some(column)
}
