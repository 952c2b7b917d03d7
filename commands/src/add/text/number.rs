//! Reads one cell as a number.

use lexical_parse_float::{FromLexicalWithOptions, Options, format::STANDARD};

/// What may stand between groups of digits, besides whichever of `.` and `,` is not the mark.
const GROUP_MARKS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];

/// The decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// The nearest float.
    pub real: f64,
    pub imaginary: Option<f64>,
    /// If it is written as one. It is exact, unless it is beyond `i128`.
    pub integer: Option<i128>,
}

impl DecimalMark {
    /// The float that a text starts with, and its length.
    #[inline(always)]
    pub fn leading_float(self, text: &[u8]) -> Option<(f64, usize)> {
        const POINT: Options = Options::new();
        const COMMA: Options = Options::builder().decimal_point(b',').build_strict();
        let options = if self == Self::Point { &POINT } else { &COMMA };
        let (float, len) =
            f64::from_lexical_partial_with_options::<STANDARD>(text, options).ok()?;
        // Such a comma parts off an empty cell.
        (!matches!(text[..len], [] | [b',', ..] | [.., b','])).then_some((float, len))
    }

    /// `respelled` saves an allocation for each cell that is not plain.
    pub fn read(self, cell: &str, respelled: &mut String) -> Option<Number> {
        self.read_real(cell, respelled).or_else(|| self.read_complex(cell, respelled))
    }

    fn read_real(self, cell: &str, respelled: &mut String) -> Option<Number> {
        self.read_plain(cell).or_else(|| self.read_plain(self.respell(cell, respelled)?))
    }

    fn read_plain(self, cell: &str) -> Option<Number> {
        let (real, _) = self.leading_float(cell.as_bytes()).filter(|it| it.1 == cell.len())?;
        let is_integer = cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-'));
        let integer = is_integer.then(|| cell.parse().unwrap_or_else(|_| real as i128));
        Some(Number { real, imaginary: None, integer })
    }

    /// Without its groups, as in 1,234,567 or India's 12,34,567, and with Fortran's exponent as `e`.
    fn respell<'a>(self, cell: &str, plain: &'a mut String) -> Option<&'a str> {
        let other_mark = if self == Self::Point { ',' } else { '.' };
        let is_group_mark = |c: char| c == other_mark || GROUP_MARKS.contains(&c);
        let unsigned = cell.trim_start_matches(['+', '-', '−']);
        let whole = unsigned.split(|c: char| !c.is_ascii_digit() && !is_group_mark(c)).next()?;
        let group_mark = whole.chars().find(|&c| is_group_mark(c));
        let mut lens = whole.split(|c| Some(c) == group_mark).map(str::len);
        let (first, last) = (lens.next()?, lens.next_back());
        let has_groups_of = |size| (1..=size).contains(&first) && lens.clone().all(|it| it == size);
        if last.is_some_and(|last| last != 3 || whole.starts_with('0'))
            || last.is_some() && !has_groups_of(3) && !has_groups_of(2)
        {
            return None;
        }
        plain.clear();
        let end_of_whole = cell.len() - unsigned.len() + whole.len();
        for (at, c) in cell.char_indices() {
            match c {
                _ if at < end_of_whole && Some(c) == group_mark => {}
                '∞' => plain.push_str("inf"),
                '−' => plain.push('-'),
                'd' | 'D' => plain.push('e'),
                _ => plain.push(c),
            }
        }
        Some(plain)
    }

    /// `1+2j` or `2j`, in the brackets of `numpy.savetxt` or with the `i` of a spreadsheet.
    fn read_complex(self, cell: &str, respelled: &mut String) -> Option<Number> {
        let bare = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(cell);
        let both = bare.strip_suffix(['j', 'i'])?.replace("+-", "-");
        let mut signs = both.rmatch_indices(['+', '-']).map(|(at, _)| at);
        let split = signs.find(|&at| !both[..at].ends_with(['e', 'E'])).unwrap_or(0);
        let mut part = |text| Some(self.read_real(text, respelled)?.real);
        let real = if split == 0 { 0.0 } else { part(&both[..split])? };
        Some(Number { real, imaginary: Some(part(&both[split..])?), integer: None })
    }
}

/// With either decimal mark.
pub fn is_number(cell: &str) -> bool {
    let read = |mark: DecimalMark| mark.read(cell, &mut String::new());
    read(DecimalMark::Point).or_else(|| read(DecimalMark::Comma)).is_some()
}
