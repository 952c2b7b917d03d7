//! The lines that hold something, and the cells in each.

use super::number::starts_with_spreadsheet_error;
use csv_core::{ReadRecordResult, ReaderBuilder};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Comma,
    Semicolon,
    Tab,
    Space,
    /// One column.
    None,
}

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    /// Without any comment.
    pub text: &'a str,
    pub is_comment: bool,
    /// A rule above the data, but among the data perhaps a number that a spreadsheet hid.
    pub is_hashes: bool,
}

impl Line<'_> {
    /// How pandas writes a missing value in a single column.
    pub fn is_missing_value(&self) -> bool {
        self.text.trim() == "\"\""
    }
}

/// The lines that are not blank.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    (1..).zip(text.split('\n')).filter_map(|(number, whole)| {
        let begins_comment = |&at: &usize| {
            let (before, from_hash) = whole.split_at(at);
            before.chars().next_back().is_none_or(char::is_whitespace)
                && !is_cell(before, from_hash)
                && before.matches('"').count().is_multiple_of(2)
        };
        let comment = whole.match_indices('#').map(|(at, _)| at).take(8).find(begins_comment);
        // Files that were joined keep their byte order marks.
        let text =
            comment.map_or(whole, |at| whole[..at].trim_end()).trim_start_matches('\u{feff}');
        let is_blank = text.trim_start().is_empty();
        let is_hashes = whole.starts_with("###") && !whole.contains(char::is_alphabetic);
        let line = Line { number, text, is_comment: is_blank, is_hashes };
        (!is_blank || comment.is_some()).then_some(line)
    })
}

/// Whether a `#` begins one of a row's cells, which a comment would cut off.
fn is_cell(before: &str, from_hash: &str) -> bool {
    let (follows_cells, after) = (!before.trim().is_empty(), from_hash.trim_start_matches('#'));
    // What a spreadsheet shows for a number too wide for its column.
    let is_hidden_number = from_hash.starts_with("###")
        && (after.starts_with([',', ';', '\t']) || (follows_cells && after.trim().is_empty()));
    let is_between_tabs = follows_cells && before.ends_with('\t') && !after.starts_with(' ');
    is_hidden_number || is_between_tabs || starts_with_spreadsheet_error(from_hash)
}

/// Splits one line at a time, so that a stray quote in a title cannot swallow the data.
pub struct Splitter {
    pub separator: Separator,
    reader: csv_core::Reader,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    pub fn new(separator: Separator) -> Self {
        let reader = ReaderBuilder::new().delimiter(separator.byte()).build();
        Self { separator, reader, unquoted: Vec::new(), ends: Vec::new() }
    }

    /// The cells, trimmed and out of their quotes.
    pub fn cells<'a>(&'a mut self, line: &'a str) -> Vec<&'a str> {
        let (separator, byte) = (self.separator, char::from(self.separator.byte()));
        // An unclosed quote stays in its cell, which is then no number.
        let quotes = line.bytes().filter(|&byte| byte == b'"').count();
        let mut cells: Vec<&str> = match separator {
            _ if quotes > 0 && quotes.is_multiple_of(2) => self.quoted_cells(line),
            Separator::Space => line.split([' ', '\t']).map(str::trim).collect(),
            _ => line.split(byte).map(str::trim).collect(),
        };
        if separator == Separator::Space {
            cells.retain(|cell| !cell.is_empty());
        }
        cells
    }

    fn quoted_cells(&mut self, line: &str) -> Vec<&str> {
        // CSV takes a quote as one only at the very start of a cell.
        let mut pieces: Vec<&str> = line.split('"').collect();
        let tidy = match self.separator {
            Separator::Space => line.replace('\t', " "),
            _ => {
                pieces
                    .iter_mut()
                    .step_by(2)
                    .for_each(|outside| *outside = outside.trim_end_matches(' '));
                pieces.join("\"")
            }
        } + "\n";
        self.unquoted.resize(tidy.len(), 0);
        self.ends.resize(tidy.len(), 0);
        self.reader.reset();
        let (result, _, _, count) =
            self.reader.read_record(tidy.as_bytes(), &mut self.unquoted, &mut self.ends);
        if result != ReadRecordResult::Record {
            return vec!["\""];
        }
        let starts = std::iter::once(&0).chain(&self.ends);
        let cells =
            starts.zip(&self.ends[..count]).map(|(&start, &end)| &self.unquoted[start..end]);
        cells.map(|cell| str::from_utf8(cell).unwrap_or("\u{fffd}").trim()).collect()
    }
}

impl Separator {
    fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Space => b' ',
            Self::None => 0,
        }
    }
}
