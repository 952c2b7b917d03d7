//! The lines that hold something.

use super::cells::trim;
use super::number::{is_name, is_number, starts_with_spreadsheet_error};

/// How much of a file's start is looked at to work out its form.
const LINES_SAMPLED: usize = 1000;
const BYTES_SAMPLED: usize = 64 << 10;
pub const CELLS_SAMPLED: usize = 1000;
const MOST_WRAPPED_LINES: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    /// Without any comment.
    pub text: &'a str,
    pub whole: &'a str,
    pub is_comment: bool,
    /// A rule above the data, but among the data perhaps a number that a spreadsheet hid.
    pub is_only_hashes: bool,
}

impl<'a> Line<'a> {
    /// `None` if it is blank.
    #[inline(always)]
    pub fn new(number: usize, whole: &'a str) -> Option<Self> {
        // Files that were joined keep their byte order marks.
        let whole = whole.trim_end_matches(['\r']).trim_start_matches(['\u{feff}']);
        let comment = if whole.as_bytes().contains(&b'#') { comment_start(whole) } else { None };
        let text = comment.map_or(whole, |at| whole[..at].trim_end());
        let is_blank = trim(text).is_empty();
        let is_only_hashes = whole.starts_with("###") && !whole.contains(char::is_alphabetic);
        let line = Self { number, text, whole, is_comment: is_blank, is_only_hashes };
        (!is_blank || comment.is_some()).then_some(line)
    }

    /// How pandas writes a missing value in a single column.
    pub fn is_missing_value(&self) -> bool {
        self.text.trim() == "\"\""
    }

    /// Whether it has more than separators and quotes.
    pub fn has_content(&self) -> bool {
        self.is_comment || self.text.contains(|c: char| !c.is_whitespace() && !",;\"".contains(c))
    }

    /// Its text, or what a comment says.
    pub fn uncommented(&self) -> &'a str {
        if self.is_comment {
            self.whole.trim_start().trim_start_matches(['#', ' '])
        } else {
            self.text
        }
    }

    /// Its first words, whichever the separator may be.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.uncommented()
            .split([',', ';', '\t', ' ', '"'])
            .filter(|word| !word.is_empty())
            .take(CELLS_SAMPLED)
    }

    /// Whether it holds numbers and nothing else, as a row does, even one that is commented out.
    pub fn is_numeric(&self) -> bool {
        self.words().next().is_some() && self.words().all(is_number)
    }
}

/// The lines that are not blank, where the text starts at line `first`.
pub fn lines(text: &str, first: usize) -> impl Iterator<Item = Line<'_>> + Clone {
    (first..).zip(text.split('\n')).filter_map(|(number, whole)| Line::new(number, whole))
}

/// As [`lines`], but a header whose names are wrapped in their quotes is one line, with the number of its last.
pub fn unwrapped_lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let (mut rest, mut number) = (Some(text), 0);
    let next = move || {
        let from = rest?;
        let whole = &from[..wrapped_end(from).or(from.find('\n')).unwrap_or(from.len())];
        (rest, number) = (from.get(whole.len() + 1..), number + 1 + whole.matches('\n').count());
        Some(Line::new(number, whole))
    };
    std::iter::from_fn(next).flatten()
}

/// Where the text's first line ends, if a quoted name takes it on to later ones. It never swallows a row.
fn wrapped_end(text: &str) -> Option<usize> {
    let is_odd = |line: &str| line.matches('"').count() % 2 == 1;
    let is_row = |line| Line::new(0, line).is_some_and(|line| line.is_numeric());
    let mut lines = text.split('\n');
    let first = lines.next().filter(|line| is_odd(line))?;
    let (before, name) = first.rsplit_once('"')?;
    if !(before.is_empty() || before.ends_with([',', ';', '\t']))
        || is_row(name)
        || first.starts_with('#')
    {
        return None;
    }
    let mut end = first.len();
    for line in
        lines.take(MOST_WRAPPED_LINES).take_while(|line| line.contains('"') || !is_row(line))
    {
        end += 1 + line.len();
        if is_odd(line) {
            let after = line.split('"').nth(1)?;
            return (after.trim().is_empty() || after.starts_with([',', ';', '\t'])).then_some(end);
        }
    }
    None
}

/// The first of these lines: at least two, where there are two.
pub fn sample<'a>(lines: impl Iterator<Item = Line<'a>>) -> Vec<Line<'a>> {
    let (mut taken, mut bytes) = (Vec::new(), 0);
    for line in lines.take(LINES_SAMPLED) {
        taken.push(line);
        bytes += line.text.len();
        if bytes > BYTES_SAMPLED && taken.len() > 1 {
            break;
        }
    }
    taken
}

fn comment_start(line: &str) -> Option<usize> {
    line.match_indices('#').map(|(at, _)| at).take(8).find(|&at| {
        let (before, from_hash) = line.split_at(at);
        before.chars().next_back().is_none_or(char::is_whitespace)
            && !is_cell(before, from_hash)
            && before.matches('"').count().is_multiple_of(2)
    })
}

/// Whether a `#` begins one of a row's cells, which a comment would cut off.
fn is_cell(before: &str, from_hash: &str) -> bool {
    let (follows_cells, after) = (!before.trim().is_empty(), from_hash.trim_start_matches('#'));
    // What a spreadsheet shows for a number too wide for its column.
    let is_hidden_number = from_hash.starts_with("###")
        && (after.starts_with([',', ';', '\t']) || (follows_cells && after.trim().is_empty()));
    let is_between_tabs = follows_cells && before.ends_with('\t') && !after.starts_with(' ');
    // As in `Item #` or `Run #2`.
    let is_in_name = !after.starts_with(|c: char| c == ' ' || c.is_alphabetic())
        && before.trim_end().rsplit([',', ';', '\t', ' ']).next().is_some_and(is_name);
    is_hidden_number || is_between_tabs || is_in_name || starts_with_spreadsheet_error(from_hash)
}
