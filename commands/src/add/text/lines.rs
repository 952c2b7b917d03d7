//! Lines, comments, and the chunks of lines that the cores share.

use super::number::{is_number, starts_with_spreadsheet_error};
use memchr::{memchr, memchr_iter};

/// Tests use small chunks, so that short tables cross their edges.
const CHUNK_BYTES: usize = if cfg!(test) { 16 } else { 256 << 10 };
/// Of a name that is wrapped in its quotes.
const MOST_WRAPPED_LINES: usize = 20;

/// A line, or several.
#[derive(Clone, Copy, Debug)]
pub struct Lines<'a> {
    /// The first one's, from 1.
    pub number: usize,
    pub text: &'a str,
}

impl<'a> Lines<'a> {
    /// The lines after these, up to the end of `all`, of which they are a part.
    pub fn rest_of(self, all: &'a str) -> Self {
        let end = self.text.as_ptr().addr() - all.as_ptr().addr() + self.text.len();
        let number = self.number + 1 + memchr_iter(b'\n', self.text.as_bytes()).count();
        Self { number, text: all.get(end + 1..).unwrap_or(&all[end..]) }
    }

    /// Cuts them at the line ends that `end_of` finds.
    fn cut(mut self, end_of: impl Fn(&str) -> Option<usize>) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let all = Some(self.text).filter(|all| !all.is_empty())?;
            let first = Self { text: &all[..end_of(all).unwrap_or(all.len())], ..self };
            self = first.rest_of(all);
            Some(first)
        })
    }

    /// Each keeps its last line's end.
    pub fn chunks(self) -> Vec<Self> {
        let end_of =
            |text: &str| Some(CHUNK_BYTES + memchr(b'\n', text.as_bytes().get(CHUNK_BYTES..)?)?);
        let with_end = |chunk: Self| {
            let start = chunk.text.as_ptr().addr() - self.text.as_ptr().addr();
            Self {
                text: &self.text[start..self.text.len().min(start + chunk.text.len() + 1)],
                ..chunk
            }
        };
        self.cut(end_of).map(with_end).collect()
    }

    /// Those that are not blank. A header whose names are wrapped in their quotes is one.
    pub fn filled(self) -> impl Iterator<Item = Self> {
        self.cut(|text| wrapped_end(text).or(text.find('\n'))).filter(|line| !is_blank(line.text))
    }
}

/// It never takes in a line of numbers.
fn wrapped_end(text: &str) -> Option<usize> {
    let is_odd = |line: &str| line.matches('"').count() % 2 == 1;
    let is_edge = |c: Option<char>| c.is_none_or(|c| ",;\t\r".contains(c));
    let mut lines = text
        .split('\n')
        .take(MOST_WRAPPED_LINES)
        .take_while(|line| !is_numeric(line) || is_odd(line));
    let first = text.split('\n').next().filter(|line| is_odd(line))?;
    let (before, name) = first.rsplit_once('"')?;
    let last = lines.by_ref().skip(1).find(|line| is_odd(line))?;
    let is_whole =
        is_edge(before.chars().last()) && is_edge(last.split_once('"')?.1.chars().next());
    (is_whole && !is_numeric(name))
        .then(|| last.as_ptr().addr() - text.as_ptr().addr() + last.len())
}

/// The line's words, whichever the separator may be.
pub fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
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
    line.starts_with('#') && !is_hidden_number && !starts_with_spreadsheet_error(line)
}

/// Without a remark after its numbers.
pub fn without_remark(line: &str) -> &str {
    let Some((before, after)) = line.split_once('#') else { return line };
    let is_remark = match before.chars().last() {
        Some(' ') => after.starts_with(|c: char| c == ' ' || c.is_lowercase()),
        Some('\t') => after.starts_with(' '),
        _ => false,
    };
    if is_remark && words(before).last().is_some_and(is_number) { before.trim_end() } else { line }
}
