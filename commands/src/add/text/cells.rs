//! The cells of one line. They are never collected, since a line may be the whole file.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Comma,
    Semicolon,
    Tab,
    Space,
    /// One column.
    None,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    /// Trimmed, and out of its quotes.
    pub text: &'a str,
    pub is_quoted: bool,
}

impl Separator {
    pub fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Space => b' ',
            Self::None => 0,
        }
    }

    /// As `--separator` names it.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    #[inline]
    pub fn splits_at(self, byte: u8) -> bool {
        byte == self.byte() || (self == Self::Space && byte == b'\t')
    }

    /// A quote ends with its line, so that a stray one in a title cannot swallow the data.
    pub fn cells(self, line: &str) -> impl Iterator<Item = Cell<'_>> + Clone {
        Cells { separator: self, rest: Some(self.trim_trailing_separators(line)) }
    }

    pub fn texts(self, line: &str) -> impl Iterator<Item = &str> + Clone {
        self.cells(line).map(|cell| cell.text)
    }

    /// The number of cells up to the last that is filled.
    pub fn width(self, line: &str) -> usize {
        self.texts(line)
            .zip(1..)
            .filter(|(text, _)| !text.is_empty())
            .last()
            .map_or(0, |(_, count)| count)
    }

    /// Another separator at the end of a row, such as MATLAB's semicolon, is no part of the last cell.
    #[inline(always)]
    pub fn trim_trailing_separators(self, line: &str) -> &str {
        if line.as_bytes().last().is_some_and(u8::is_ascii_digit) {
            return line;
        }
        line.trim_end_matches(|c: char| {
            (c == ' ' || c != char::from(self.byte()))
                && (c.is_whitespace() || c == ',' || c == ';')
        })
    }

    #[inline(always)]
    fn bare_cell(self, text: &str) -> (Cell<'_>, Option<&str>) {
        let end = text.bytes().position(|byte| self.splits_at(byte));
        (
            Cell { text: trim(&text[..end.unwrap_or(text.len())]), is_quoted: false },
            end.map(|end| &text[end + 1..]),
        )
    }

    /// `None` unless the whole cell is in quotes. Any other quote stays in its cell, which is then no number.
    #[inline(always)]
    fn quoted_cell(self, text: &str) -> Option<(Cell<'_>, Option<&str>)> {
        let is_padding = |c: char| matches!(c, ' ' | '\t') && !self.splits_at(c as u8);
        let inside = text.trim_start_matches(is_padding).strip_prefix('"')?;
        let mut end = inside.bytes().position(|byte| byte == b'"')?;
        while inside[end + 1..].starts_with('"') {
            end += 2 + inside[end + 2..].find('"')?;
        }
        let (after, rest) = self.bare_cell(&inside[end + 1..]);
        after
            .text
            .is_empty()
            .then_some((Cell { text: trim(&inside[..end]), is_quoted: true }, rest))
    }
}

#[derive(Clone)]
struct Cells<'a> {
    separator: Separator,
    rest: Option<&'a str>,
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Cell<'a>> {
        loop {
            let (separator, text, cell);
            (separator, text) = (self.separator, self.rest?);
            (cell, self.rest) = match separator.quoted_cell(text) {
                Some(quoted) => quoted,
                None => separator.bare_cell(text),
            };
            if separator != Separator::Space || cell.is_quoted || !cell.text.is_empty() {
                return Some(cell);
            }
        }
    }
}

/// As `str::trim`, which is slow to find that there is nothing to do.
#[inline(always)]
pub fn trim(text: &str) -> &str {
    let ends = [text.bytes().next(), text.bytes().next_back()];
    if matches!(ends, [Some(b'!'..=b'~'), Some(b'!'..=b'~')] | [None, _]) {
        text
    } else {
        text.trim()
    }
}
