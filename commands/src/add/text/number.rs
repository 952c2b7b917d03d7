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
    /// Exact, unless it is beyond `i128`; and as the nearest float, which keeps the sign of `-0`.
    Integer(i128, f64),
    Float(f64),
    Complex(f64, f64),
}

impl Number {
    /// The real and imaginary parts.
    pub fn parts(self) -> [f64; 2] {
        match self {
            Self::Integer(_, real) | Self::Float(real) => [real, 0.0],
            Self::Complex(real, imaginary) => [real, imaginary],
        }
    }
}

impl DecimalMark {
    pub fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    pub fn symbol(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Point { "point" } else { "comma" }
    }

    pub fn read(self, cell: &str) -> Option<Number> {
        self.read_reusing(cell, &mut String::new())
    }

    /// `buffer` saves an allocation for each cell that has to be respelled.
    #[inline(always)]
    pub fn read_reusing(self, cell: &str, buffer: &mut String) -> Option<Number> {
        match self.read_real(cell, buffer) {
            None => self.read_complex(cell, buffer),
            real => real,
        }
    }

    #[inline(always)]
    fn read_real(self, cell: &str, buffer: &mut String) -> Option<Number> {
        if self == Self::Point
            && let Some(number) = parse_plain(cell)
        {
            return Some(number);
        }
        parse_plain(self.respell(cell, buffer)?)
    }

    /// Rewrites a number as Rust spells it.
    fn respell<'a>(self, cell: &str, plain: &'a mut String) -> Option<&'a str> {
        plain.clear();
        plain.push(if cell.starts_with(['-', '−']) { '-' } else { '+' });
        let unsigned = cell.strip_prefix(['+', '-', '−']).unwrap_or(cell);
        for c in self.copy_whole_part(unsigned, plain)?.chars() {
            match c {
                _ if c == self.other().symbol() => return None,
                '∞' => plain.push_str("inf"),
                ',' => plain.push('.'),
                '−' => plain.push('-'),
                // Fortran's exponent.
                'd' | 'D' => plain.push('e'),
                _ => plain.push(c),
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
            } else if c != self.other().symbol() && !GROUP_MARKS.contains(&c) {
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
    // A zero is left to the float, which keeps its sign.
    if let Some(integer) = text.parse::<i64>().ok().filter(|&integer| integer != 0) {
        return Some(Number::Integer(integer.into(), integer as f64));
    }
    let nearest: f64 = text.parse().ok()?;
    Some(match text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-')) {
        true => Number::Integer(text.parse().unwrap_or(nearest as i128), nearest),
        false => Number::Float(nearest),
    })
}

/// With either decimal mark.
pub fn is_number(cell: &str) -> bool {
    DecimalMark::Point.read(cell).or_else(|| DecimalMark::Comma.read(cell)).is_some()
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

/// Whether a cell that is no number looks like a spoiled or missing one, and not like a name.
pub fn is_malformed_number(cell: &str) -> bool {
    let digits = cell.trim_start_matches("Err:").trim_start_matches(|c: char| !c.is_alphanumeric());
    (digits.starts_with(|c: char| c.is_ascii_digit())
        && (cell.chars().filter(|c| c.is_alphabetic()).count() <= 3 || cell.contains(".#")))
        || is_missing(cell)
        || starts_with_spreadsheet_error(cell)
}

/// Whether a cell is a word, such as names a column.
pub fn is_name(cell: &str) -> bool {
    !cell.is_empty() && !is_number(cell) && !is_malformed_number(cell)
}

/// One that starts as `2024-01` does.
pub fn is_date(cell: &str) -> bool {
    cell.len() >= 7
        && cell.as_bytes()[4] == b'-'
        && cell.bytes().take(7).filter(u8::is_ascii_digit).count() == 6
}

pub fn is_year(cell: &str) -> bool {
    matches!(cell.parse(), Ok(1800..2200))
}

/// Whether there are two cells or more, and they count up by one from `first`.
pub fn counts_from<'a>(first: i64, cells: impl Iterator<Item = &'a str>) -> bool {
    let count = cells
        .enumerate()
        .map(|(step, cell)| (cell.parse() == Ok(i128::from(first) + step as i128)).then_some(1))
        .sum();
    matches!(count, Some(2usize..))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn real(mark: DecimalMark, cell: &str) -> Option<f64> {
        mark.read(cell).map(|number| number.parts()[0])
    }

    #[test]
    fn numbers_are_read_as_people_and_programs_write_them() {
        for (cell, value) in [
            ("4.00E-03", 0.004),
            ("+.5", 0.5),
            ("−2.5", -2.5),
            ("1.5D+03", 1500.0),
            ("1,234,567.5", 1_234_567.5),
            ("12,34,567", 1_234_567.0),
            ("1'234.5", 1234.5),
            ("1\u{202f}234", 1234.0),
            ("-Infinity", f64::NEG_INFINITY),
            ("∞", f64::INFINITY),
        ] {
            assert_eq!(real(DecimalMark::Point, cell), Some(value), "{cell}");
        }
        assert_eq!(real(DecimalMark::Comma, "-1.234,5e1"), Some(-12345.0));
        assert!(real(DecimalMark::Comma, "NaN").unwrap().is_nan());
        assert_eq!(DecimalMark::Point.read("(1e-3+-2.5e+1j)"), Some(Number::Complex(0.001, -25.0)));
    }

    #[test]
    fn near_misses_are_not_numbers() {
        for cell in [
            "",
            "-",
            "--1",
            "−-1",
            "1-2",
            "1.2.3",
            "1,23",
            "0,123",
            "1234,567",
            ",123",
            "1,234 567",
            "1.234,5",
            "0x10",
            "5%",
            "$5",
            "(5)",
            "j",
            "1+j",
            "e5",
            "1e",
            "1 2",
        ] {
            assert_eq!(DecimalMark::Point.read(cell), None, "{cell}");
        }
        assert_eq!(
            ["1.5", "0.125", "1,234.5"].map(|cell| DecimalMark::Comma.read(cell)),
            [None; 3]
        );
    }
}
