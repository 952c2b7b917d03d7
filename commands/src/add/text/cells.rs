//! The cells of one line. They are never collected, since a line may be the whole file.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Separator {
    Semicolon = b';',
    Tab = b'\t',
    Comma = b',',
    /// Any number of spaces, or a tab.
    Space = b' ',
    /// One column. No text has this byte.
    None = 0xff,
}

impl Separator {
    pub const ALL: [Self; 5] = [Self::Semicolon, Self::Tab, Self::Comma, Self::Space, Self::None];
}

pub struct Splitter {
    separator: Separator,
    reader: Reader,
    buffer: Vec<u8>,
}

impl Splitter {
    pub fn new(separator: Separator) -> Self {
        let reader =
            ReaderBuilder::new().delimiter(separator as u8).terminator(Terminator::Any(0)).build();
        Self { separator, reader, buffer: Vec::new() }
    }

    /// Shows each cell, trimmed and out of its quotes.
    #[inline(always)]
    pub fn each(&mut self, line: &str, may_have_quotes: bool, mut visit: impl FnMut(&str)) {
        // Another separator at a row's end, such as MATLAB's semicolon, is no part of the last cell.
        let own =
            if self.separator == Separator::Space { '\t' } else { self.separator as u8 as char };
        let line = match self.separator {
            // Its quotes must be around all of it.
            Separator::None if !line.trim_end().ends_with('"') => return visit(trim(line)),
            Separator::None => line,
            _ => line.trim_end_matches(|c: char| {
                c != own && (c.is_whitespace() || matches!(c, ',' | ';'))
            }),
        };
        if self.separator != Separator::Space {
            return self.split(line, may_have_quotes, |cell| visit(trim(cell)));
        }
        for part in line.split('\t') {
            if trim(part).is_empty() {
                visit("");
            }
            self.split(part, may_have_quotes, |cell| {
                Some(trim(cell)).filter(|it| !it.is_empty()).map_or((), &mut visit)
            });
        }
    }

    #[inline(always)]
    fn split(&mut self, mut line: &str, may_have_quotes: bool, mut visit: impl FnMut(&str)) {
        if !may_have_quotes {
            loop {
                let end = line.bytes().position(|byte| byte == self.separator as u8);
                visit(&line[..end.unwrap_or(line.len())]);
                let Some(end) = end else { return };
                line = &line[end + 1..];
            }
        }
        self.reader.reset();
        self.buffer.resize(self.buffer.len().max(line.len() + 1), 0);
        let (mut rest, mut len) = (line.as_bytes(), 0);
        loop {
            let (result, read, written) = self.reader.read_field(rest, &mut self.buffer[len..]);
            (rest, len) = (&rest[read..], len + written);
            match result {
                ReadFieldResult::Field { .. } => {
                    let cell = str::from_utf8(&self.buffer[..std::mem::take(&mut len)])
                        .unwrap_or_default();
                    // Quotes after a space are left to us.
                    visit(
                        trim(cell)
                            .strip_prefix('"')
                            .and_then(|it| it.strip_suffix('"'))
                            .unwrap_or(cell),
                    );
                }
                ReadFieldResult::End => return,
                _ => {}
            }
        }
    }
}

#[inline(always)]
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..0x7f, .., b'!'..0x7f] | [b'!'..0x7f] => cell,
        // Files that were joined keep their byte order marks.
        _ => cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'),
    }
}
