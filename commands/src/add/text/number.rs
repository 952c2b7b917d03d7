//! Reads one cell as a number.

/// What may stand between groups of digits, besides whichever of `.` and `,` is not the mark.
const GROUP_MARKS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];

/// The decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// One that a float holds exactly, and that is not `-0`.
    Small(i64),
    /// Any other: exact, unless it is beyond `i128`, and as the nearest float.
    Integer(i128, f64),
    Float(f64),
    Complex(f64, f64),
}

impl Number {
    /// The real and imaginary parts.
    pub fn parts(self) -> [f64; 2] {
        match self {
            Self::Integer(_, real) | Self::Float(real) => [real, 0.0],
            Self::Small(small) => [small as f64, 0.0],
            Self::Complex(real, imaginary) => [real, imaginary],
        }
    }
}

impl DecimalMark {
    /// The other mark, which then parts thousands.
    fn other(self) -> char {
        if self == Self::Point { ',' } else { '.' }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Point { "point" } else { "comma" }
    }

    /// `buffer` saves an allocation for each cell that has to be respelled.
    #[inline(always)]
    pub fn read(self, cell: &str, buffer: &mut String) -> Option<Number> {
        let plain = if self == Self::Point { parse_plain(cell) } else { None };
        plain.or_else(|| self.read_real(cell, buffer).or_else(|| self.read_complex(cell, buffer)))
    }

    fn read_real(self, cell: &str, buffer: &mut String) -> Option<Number> {
        parse_plain(self.respell(cell, buffer)?)
    }

    /// Rewrites a number as Rust spells it.
    fn respell<'a>(self, cell: &str, plain: &'a mut String) -> Option<&'a str> {
        plain.clear();
        // That comma parts off an empty cell.
        if cell.starts_with(',') || cell.ends_with(',') {
            return None;
        }
        plain.push(if cell.starts_with(['-', '−']) { '-' } else { '+' });
        let unsigned = cell.strip_prefix(['+', '-', '−']).unwrap_or(cell);
        for c in self.copy_whole_part(unsigned, plain)?.chars() {
            match c {
                _ if c == self.other() => return None,
                '∞' => plain.push_str("inf"),
                ',' => plain.push('.'),
                '−' => plain.push('-'),
                // Fortran's exponent.
                'd' | 'D' => plain.push('e'),
                '+' | '-' | '.' | '0'..='9' => plain.push(c),
                _ if "einfaty".contains(c.to_ascii_lowercase()) => plain.push(c),
                _ => return None,
            }
        }
        Some(plain)
    }

    /// Copies the first digits, and gives what follows. They may be grouped, as in 1,234,567 or India's 12,34,567.
    fn copy_whole_part<'a>(self, text: &'a str, plain: &mut String) -> Option<&'a str> {
        let (mut group_mark, mut rest) = (None, "");
        let (mut first_len, mut middle_len, mut len) = (0, None, 0);
        for (at, c) in text.char_indices() {
            if c.is_ascii_digit() {
                plain.push(c);
                len += 1;
            } else if c != self.other() && !GROUP_MARKS.contains(&c) {
                rest = &text[at..];
                break;
            } else if group_mark.is_none() {
                (group_mark, first_len, len) = (Some(c), len, 0);
            } else if group_mark == Some(c) && *middle_len.get_or_insert(len) == len {
                len = 0;
            } else {
                return None;
            }
        }
        let lens = (first_len, middle_len.unwrap_or(3), len);
        let is_grouped = matches!(lens, (1..=3, 3, 3) | (1..=2, 2, 3)) && !text.starts_with('0');
        (group_mark.is_none() || is_grouped).then_some(rest)
    }

    /// `1+2j` or `2j`, in the brackets of `numpy.savetxt` or with the `i` of a spreadsheet.
    fn read_complex(self, cell: &str, buffer: &mut String) -> Option<Number> {
        let bare = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(cell);
        let both = bare.strip_suffix(['j', 'i'])?.replace("+-", "-");
        let mut signs = both.rmatch_indices(['+', '-']).map(|(at, _)| at);
        let split = signs.find(|&at| !both[..at].ends_with(['e', 'E'])).unwrap_or(0);
        let mut part = |text| Some(self.read_real(text, buffer)?.parts()[0]);
        let real = if split == 0 { 0.0 } else { part(&both[..split])? };
        Some(Number::Complex(real, part(&both[split..])?))
    }
}

/// A number as Rust spells it.
#[inline(always)]
fn parse_plain(text: &str) -> Option<Number> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.parse().ok().map(Number::Float);
    }
    let size = digits
        .bytes()
        .fold(0i64, |size, digit| size.wrapping_mul(10).wrapping_add((digit - b'0').into()));
    Some(match (digits.len() <= f64::DIGITS as usize, text.starts_with('-')) {
        (true, false) => Number::Small(size),
        (true, true) if size > 0 => Number::Small(-size),
        _ => {
            let nearest = text.parse().ok()?;
            Number::Integer(text.parse().unwrap_or(nearest as i128), nearest)
        }
    })
}

/// With either decimal mark.
pub fn is_number(cell: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma]
        .iter()
        .any(|mark| mark.read(cell, &mut String::new()).is_some())
}

/// What a spreadsheet writes in a cell that it cannot compute, such as `#N/A` or `#DIV/0!`.
pub fn starts_with_spreadsheet_error(text: &str) -> bool {
    let cell = text.split([',', ';', '\t', ' ']).next().unwrap_or_default();
    cell.strip_prefix('#').is_some_and(|word| {
        // Each language has its own, as in `#WERT!` and `#I/T`.
        let is_uppercase = word.contains(['!', '?', '/']) && !word.contains(char::is_lowercase);
        is_uppercase || ["NV", "Div/0!", "Error"].contains(&word) || word.starts_with("N/")
    })
}

/// Whether a cell is what some program writes for a value that it does not have.
pub fn is_missing(cell: &str) -> bool {
    const MARKERS: &str = r"na n/a n.a. n.a <na> na_real_ nat n.d. null (null) \n none nil missing undefined - -- – — ? . .. *";
    MARKERS.split(' ').any(|marker| cell.eq_ignore_ascii_case(marker))
        || cell
            .trim_start_matches('-')
            .get(..4)
            .is_some_and(|start| start.eq_ignore_ascii_case("nan("))
        || ["#N/A", "#NA", "#NULL!", "ND", "N/D", "BDL", "NoData"].contains(&cell)
}

/// Whether a cell is a word, such as names a column, and not a number, even a spoiled or a missing one.
pub fn is_name(cell: &str) -> bool {
    let inside = cell.trim_start_matches("Err:").trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_spoiled = inside.starts_with(|c: char| c.is_ascii_digit())
        && (cell.chars().filter(|c| c.is_alphabetic()).nth(3).is_none() || cell.contains(".#"));
    let is_error = starts_with_spreadsheet_error(cell) || cell.starts_with("###");
    !(cell.is_empty() || is_spoiled || is_error || is_missing(cell) || is_number(cell))
}

/// One that starts as `2024-01` does.
pub fn is_date(cell: &str) -> bool {
    cell.len() >= 7
        && cell.as_bytes()[4] == b'-'
        && cell.bytes().take(7).filter(u8::is_ascii_digit).count() == 6
}
