//! Lines, comments, and the chunks of lines that the cores share.

use super::cells::{Separator, is_spreadsheet_error};
use super::number::{DecimalMark, is_number};
use crate::Progress;
use memchr::{memchr, memchr_iter};
use std::ops::Range;

pub const CHUNK_BYTES: usize = 256 << 10;
/// Of a name that is wrapped in its quotes.
const MOST_WRAPPED_LINES: usize = 20;

/// What the user may say, where the files leave it open.
#[derive(Clone, Copy, Default)]
pub struct TextOptions {
    pub mark: Option<DecimalMark>,
    pub separator: Option<Separator>,
    pub skip_lines: Option<usize>,
    /// How many of the first columns label the rows.
    pub row_labels: Option<usize>,
}

/// Its methods take a part of its text.
#[derive(Clone, Copy)]
pub struct TextFile<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub options: TextOptions,
    pub progress: &'a dyn Progress,
    pub chunk_bytes: usize,
    pub threads: usize,
}

impl<'a> TextFile<'a> {
    /// Gives what follows the lines that the user skips, or Excel's `sep=;`, which it obeys.
    pub fn skip_preamble(&mut self) -> &'a str {
        // DOS ends a file with Ctrl-Z.
        let text = self.text.trim_end().strip_suffix('\x1a').unwrap_or(self.text);
        let byte = text.strip_prefix("sep=").and_then(|rest| rest.bytes().next());
        let declared = Separator::ALL.into_iter().find(|it| byte == Some(it.bytes()[0]));
        (self.text, self.options.separator) = (text, self.options.separator.or(declared));
        let skipped = self.options.skip_lines.unwrap_or(0).max(declared.is_some().into());
        &text[text.split_inclusive('\n').take(skipped).map(str::len).sum()..]
    }

    pub fn before(self, part: &str) -> &'a str {
        &self.text[..part.as_ptr().addr() - self.text.as_ptr().addr()]
    }

    pub fn below(self, line: &str) -> &'a str {
        &self.text[self.text.len().min(self.before(line).len() + line.len() + 1)..]
    }

    /// Counts from 1.
    pub fn line_of(self, part: &str) -> usize {
        1 + memchr_iter(b'\n', self.before(part).as_bytes()).count()
    }

    /// Each comes with the numbers of its lines.
    pub fn chunks(self, mut rest: &'a str) -> Vec<(&'a str, Range<usize>)> {
        let (mut chunks, mut first) = (Vec::new(), self.line_of(rest));
        while let [bytes @ .., _] = rest.as_bytes() {
            let end = bytes.get(self.chunk_bytes..).and_then(|more| memchr(b'\n', more));
            let end = end.map_or(bytes.len(), |end| self.chunk_bytes + end);
            let next = first + 1 + memchr_iter(b'\n', &bytes[..end]).count();
            chunks.push((&rest[..end + 1], first..next));
            (rest, first) = (&rest[end + 1..], next);
        }
        chunks
    }
}

/// Takes the first line off a text, and gives it without its end.
pub fn take_line<'a>(text: &mut &'a str) -> Option<&'a str> {
    let end = memchr(b'\n', text.as_bytes()).or((!text.is_empty()).then_some(text.len()))?;
    Some(&std::mem::replace(text, text.get(end + 1..).unwrap_or(""))[..end])
}

/// Those that are not blank. A header whose names are wrapped in their quotes is one.
pub fn filled_lines(mut text: &str) -> impl Iterator<Item = &str> {
    let lines = std::iter::from_fn(move || {
        let (all, first) = (text, take_line(&mut text)?);
        let more = wrapped_lines(first, text).unwrap_or(0);
        let lens = (0..more).filter_map(|_| take_line(&mut text)).map(|line| 1 + line.len());
        Some(&all[..first.len() + lens.sum::<usize>()])
    });
    lines.filter(|line| !is_blank(line))
}

/// How many of the lines below belong to the first. It never takes in a line of numbers.
fn wrapped_lines(first: &str, below: &str) -> Option<usize> {
    let has_open_quote = |line: &str| line.matches('"').count() % 2 == 1;
    let is_edge = |c: Option<char>| c.is_none_or(|c| ",;\t\r".contains(c));
    let (before, name) = first.rsplit_once('"').filter(|_| has_open_quote(first))?;
    let mut lines = below.lines().zip(1..MOST_WRAPPED_LINES);
    let (last, count) = lines.find(|(line, _)| has_open_quote(line) || is_numeric(line))?;
    let after = last.split_once('"').filter(|_| has_open_quote(last))?.1;
    let is_whole = is_edge(before.chars().last()) && is_edge(after.chars().next());
    (is_whole && !is_numeric(name)).then_some(count)
}

pub fn is_unclosed(cell: &str) -> bool {
    cell.starts_with('"') && cell.matches('"').count() % 2 == 1
}

/// The line's words, whichever the separator may be.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';', '\t', ' ', '"', '\r', '#', '\u{feff}']).filter(|word| !word.is_empty())
}

/// Whether it has numbers and nothing else, as a row does, even one that is commented out.
pub fn is_numeric(line: &str) -> bool {
    words(line).next().is_some() && words(line).all(is_number)
}

/// `""` alone is how pandas writes a missing value in a single column.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || ",;\"\u{feff}".contains(c)) && line.trim() != "\"\""
}

/// A spreadsheet writes `#N/A` for an error, and `#####` for a number that is too wide.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    let is_hidden_number =
        line.starts_with("###") && line.trim_start_matches('#').starts_with([',', ';', '\t']);
    line.starts_with('#') && !is_hidden_number && !is_spreadsheet_error(line)
}

/// Without a remark after its numbers.
pub fn without_remark(line: &str) -> &str {
    let Some(at) = memchr(b'#', line.as_bytes()) else { return line };
    let (before, after) = (&line[..at], &line[at + 1..]);
    let is_remark = before.ends_with([' ', '\t']) && after.starts_with(' ')
        || before.ends_with(' ') && after.starts_with(char::is_lowercase);
    if is_remark && words(before).last().is_some_and(is_number) { before.trim_end() } else { line }
}
