//! The cells of one line, and what each holds.

use super::number::is_number;
use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};
use std::cell::RefCell;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Separator {
    Semicolon,
    Tab,
    Comma,
    /// Any number of spaces, or a tab.
    Space,
    /// One column.
    #[default]
    None,
}

thread_local! {
    /// One takes longer to build than a line takes to read.
    static READERS: RefCell<[Reader; 5]> = RefCell::new(Separator::ALL.map(|separator| {
        let [end, other_end] = separator.bytes();
        ReaderBuilder::new().delimiter(end).terminator(Terminator::Any(other_end)).build()
    }));
}

impl Separator {
    pub const ALL: [Self; 5] = [Self::Semicolon, Self::Tab, Self::Comma, Self::Space, Self::None];

    /// Either ends a cell. No text has a zero.
    pub fn bytes(self) -> [u8; 2] {
        [*b";\0", *b"\t\0", *b",\0", *b" \t", *b"\0\0"][self as usize]
    }

    /// Each is trimmed, and out of its quotes.
    pub fn cells(self, line: &str) -> impl Iterator<Item = &str> + Clone {
        let ends = self.bytes();
        // Another separator at a row's end, such as MATLAB's semicolon, is no part of the last cell.
        let is_stray = |c: char| c.is_whitespace() || c == ';' || c == ',' && self != Self::None;
        let is_own = |c: char| c != ' ' && ends.map(char::from).contains(&c);
        let mut rest = Some(line.trim_end_matches(|c| is_stray(c) && !is_own(c)));
        std::iter::from_fn(move || {
            let text = rest?.trim_start_matches(' ');
            let end = match text.starts_with('"') {
                true => READERS.with_borrow_mut(|all| quoted_end(&mut all[self as usize], text)),
                false => text.bytes().position(|byte| byte == ends[0] || byte == ends[1]),
            };
            let (cell, after) = text.split_at(end.unwrap_or(text.len()));
            rest = after.trim_start_matches(' ').strip_prefix('\t').or(after.get(1..));
            let cell = trim(cell);
            Some(cell.strip_prefix('"').and_then(|it| it.strip_suffix('"')).map_or(cell, trim))
        })
    }
}

/// The place of the separator after a cell that starts with a quote.
fn quoted_end(reader: &mut Reader, text: &str) -> Option<usize> {
    reader.reset();
    let mut len = 0;
    while len < text.len() {
        let (result, read, _) = reader.read_field(&text.as_bytes()[len..], &mut [0; 64]);
        len += read;
        if let ReadFieldResult::Field { .. } = result {
            return Some(len - 1);
        }
    }
    None
}

/// Files that were joined keep their byte order marks.
#[inline(always)]
fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| !c.is_ascii_graphic() && (c.is_whitespace() || c == '\u{feff}'))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Empty,
    Number,
    Date,
    /// A word, such as names a column.
    Name,
    /// A missing value, or a spoiled number.
    Odd,
}

impl Content {
    pub fn of(cell: &str) -> Self {
        let inside = || cell.trim_start_matches("Err:").chars().find(|c| c.is_alphanumeric());
        let is_wordless = || cell.matches(char::is_alphabetic).count() < 4 || cell.contains(".#");
        match cell {
            "" => Self::Empty,
            _ if is_number(cell) => Self::Number,
            _ if is_date(cell) => Self::Date,
            _ if inside().is_some_and(char::is_numeric) && is_wordless() => Self::Odd,
            _ if is_missing(cell) || is_spreadsheet_error(cell) => Self::Odd,
            _ if cell.starts_with("###") => Self::Odd,
            _ => Self::Name,
        }
    }
}

/// Whether it starts as `2024-01`, `2024/1/31`, `31.01.2024` or `31 Jan 2024` does.
fn is_date(cell: &str) -> bool {
    let digits = |part: &str| part.parse::<u16>().map_or(0, |_| part.len());
    match Vec::from_iter(cell.split(['-', '.', '/', ' ', 'T']).take(3).map(digits))[..] {
        [4, 1..=2, 1..=2] | [1..=2, 0..=2, 4] => true,
        [4, 2, ..] => cell[4..].starts_with('-'),
        _ => false,
    }
}

/// Whether it starts with what a spreadsheet writes where it cannot compute, as `#DIV/0!` is.
pub fn is_spreadsheet_error(text: &str) -> bool {
    let cell = text.split([',', ';', '\t', ' ']).next().unwrap_or_default();
    let Some(word) = cell.strip_prefix('#') else { return false };
    // Each language has its own, as in `#WERT!` and `#I/T`.
    let is_uppercase = word.contains(['!', '?', '/']) && !word.contains(char::is_lowercase);
    is_uppercase || ["NV", "Div/0!", "Error"].contains(&word) || word.starts_with("N/")
}

/// Whether a cell is what some program writes for a value that it does not have.
pub fn is_missing(cell: &str) -> bool {
    const MARKERS: &str = r"na n/a n.a. n.a <na> na_real_ nat n.d. null (null) \n none nil missing undefined - -- – — ? . .. *";
    MARKERS.split(' ').any(|marker| cell.eq_ignore_ascii_case(marker))
        || cell.trim_start_matches('-').to_ascii_lowercase().starts_with("nan(")
        || ["#N/A", "#NA", "#NULL!", "ND", "N/D", "BDL", "NoData"].contains(&cell)
}
