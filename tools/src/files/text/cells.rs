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
        let mut rest = Some(self.without_strays(line));
        let all = std::iter::from_fn(move || {
            let cell;
            (cell, rest) =
                rest.map(|text| self.quoted_cell(text).unwrap_or_else(|| self.bare_cell(text)))?;
            Some(cell)
        });
        all.filter(move |cell| self != Self::Space || cell.is_quoted || !cell.text.is_empty())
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
    pub fn without_strays(self, line: &str) -> &str {
        line.trim_end_matches(|c: char| {
            (c == ' ' || c != char::from(self.byte()))
                && (c.is_whitespace() || c == ',' || c == ';')
        })
    }

    fn bare_cell(self, text: &str) -> (Cell<'_>, Option<&str>) {
        let end = text.bytes().position(|byte| self.splits_at(byte));
        (
            Cell { text: text[..end.unwrap_or(text.len())].trim(), is_quoted: false },
            end.map(|end| &text[end + 1..]),
        )
    }

    /// `None` unless the whole cell is in quotes. Any other quote stays in its cell, which is then no number.
    fn quoted_cell(self, text: &str) -> Option<(Cell<'_>, Option<&str>)> {
        let is_padding = |c: char| matches!(c, ' ' | '\t') && !self.splits_at(c as u8);
        let inside = text.trim_start_matches(is_padding).strip_prefix('"')?;
        let mut end = inside.find('"')?;
        while inside[end + 1..].starts_with('"') {
            end += 2 + inside[end + 2..].find('"')?;
        }
        let (after, rest) = self.bare_cell(&inside[end + 1..]);
        after
            .text
            .is_empty()
            .then_some((Cell { text: inside[..end].trim(), is_quoted: true }, rest))
    }
}
