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
        let parse = f64::from_lexical_partial_with_options::<STANDARD>;
        let (float, len) = parse(text, if self == Self::Point { &POINT } else { &COMMA }).ok()?;
        // Such a comma parts off an empty cell.
        (!matches!(text[..len], [] | [b',', ..] | [.., b','])).then_some((float, len))
    }

    /// `respelled` saves an allocation for each cell that is not plain.
    #[inline(always)]
    pub fn read(self, cell: &str, respelled: &mut String) -> Option<Number> {
        let plain = self.read_plain(cell).or_else(|| self.read_respelled(cell, respelled));
        plain.or_else(|| self.read_complex(cell, respelled))
    }

    #[inline(always)]
    fn read_plain(self, cell: &str) -> Option<Number> {
        let (real, _) = self.leading_float(cell.as_bytes()).filter(|it| it.1 == cell.len())?;
        let is_integer = cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-'));
        let integer = is_integer.then(|| cell.parse().unwrap_or(real as i128));
        Some(Number { real, imaginary: None, integer })
    }

    /// Without its groups, as in 1,234,567 or India's 12,34,567, and with Fortran's exponent as `e`.
    fn read_respelled(self, cell: &str, plain: &mut String) -> Option<Number> {
        let other_mark = if self == Self::Point { ',' } else { '.' };
        let is_group_mark = |c: &char| *c == other_mark || GROUP_MARKS.contains(c);
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let unsigned = cell.strip_prefix(['+', '-', '−']).unwrap_or(cell);
        let (first, mut rest) = unsigned.split_at(digits(unsigned));
        let sign = &cell[..cell.len() - unsigned.len()];
        plain.clear();
        plain.extend([if sign == "−" { "-" } else { sign }, first]);
        let (mark, mut size) = (rest.chars().next().filter(is_group_mark), None);
        while let Some(after) = mark.and_then(|mark| rest.strip_prefix(mark)) {
            let group;
            (group, rest) = after.split_at(digits(after));
            let is_last = rest.chars().next() != mark;
            let expected = if is_last { 3 } else { *size.get_or_insert(group.len().clamp(2, 3)) };
            if group.len() != expected || !(1..=expected).contains(&first.len()) || first < "1" {
                return None;
            }
            plain.push_str(group);
        }
        for c in rest.chars() {
            match c {
                '∞' => plain.push_str("inf"),
                '−' => plain.push('-'),
                'd' | 'D' => plain.push('e'),
                _ => plain.push(c),
            }
        }
        self.read_plain(plain)
    }

    /// `1+2j` or `2j`, in the brackets of `numpy.savetxt` or with the `i` of a spreadsheet.
    fn read_complex(self, cell: &str, respelled: &mut String) -> Option<Number> {
        let bare = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(cell);
        let both = bare.strip_suffix(['j', 'i'])?.replace("+-", "-");
        let mut signs = both.rmatch_indices(['+', '-']).map(|(at, _)| at);
        let split = signs.find(|&at| !both[..at].ends_with(['e', 'E'])).unwrap_or(0);
        let mut part = |text| Some(self.read_respelled(text, respelled)?.real);
        let real = if split == 0 { 0.0 } else { part(&both[..split])? };
        Some(Number { real, imaginary: Some(part(&both[split..])?), integer: None })
    }
}

/// With either decimal mark.
pub fn is_number(cell: &str) -> bool {
    let is_with = |mark: DecimalMark| mark.read(cell, &mut String::new()).is_some();
    is_with(DecimalMark::Point) || is_with(DecimalMark::Comma)
}
