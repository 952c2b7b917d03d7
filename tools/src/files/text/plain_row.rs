//! Reads an ordinary row in one pass over its bytes. Nearly all of a large file's time is spent here.
//!
//! It gives up on anything odd, and on every fault. `rows` then reads that line the thorough way, and a
//! test holds the two ways to the same results.

use super::cells::Separator;
use super::grid::Grid;
use super::number::{Mark, Number};
use super::piece::{Holding, Piece};

/// Every integer up to this is also a float.
const LARGEST_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

pub struct Scanner<'a> {
    text: &'a str,
    /// Where the next line starts.
    pub at: usize,
    separator: Separator,
    splitter: u8,
    /// What may stand around a cell, besides a space.
    padding: u8,
    mark: Mark,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, separator: Separator, mark: Mark) -> Self {
        let padding = if separator == Separator::Tab { b' ' } else { b'\t' };
        Self { text, at: 0, separator, splitter: separator.byte(), padding, mark }
    }

    /// Reads rows until one is not plain, and says how many.
    pub fn read_rows(&mut self, grid: &Grid, piece: &mut Piece) -> usize {
        let mut count = 0;
        while self.at < self.text.len() {
            let (words, labels) = (piece.words.len(), piece.labels.len());
            let Some(next) = self.row(self.at, grid, piece) else {
                piece.words.truncate(words);
                piece.labels.truncate(labels);
                break;
            };
            (self.at, count) = (next, count + 1);
        }
        piece.rows += count;
        count
    }

    /// The text ends as a line does.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn after_padding(&self, mut at: usize) -> usize {
        while self.byte(at) == b' ' || self.byte(at) == self.padding {
            at += 1;
        }
        at
    }

    /// Where the next cell starts, given where this one ends.
    #[inline(always)]
    fn after_separator(&self, end: usize) -> Option<usize> {
        let at = self.after_padding(end);
        match self.separator {
            Separator::Space => (at > end).then_some(at),
            _ => (self.byte(at) == self.splitter).then_some(at + 1),
        }
    }

    /// Each step takes a place in the text, and gives the place after what it has read.
    #[inline(always)]
    fn row(&self, mut at: usize, grid: &Grid, piece: &mut Piece) -> Option<usize> {
        for column in 0..grid.span.start {
            if column < grid.labels {
                let label;
                (label, at) = self.any_cell(self.after_padding(at))?;
                piece.add_label(label, column + 1 == grid.labels);
            }
            at = self.after_separator(at)?;
        }
        at = self.value(at, piece)?;
        for _ in 1..grid.span.len() {
            at = self.value(self.after_separator(at)?, piece)?;
        }
        let mut trailing = 0;
        if self.byte(at) != b'\n' {
            at = self.after_padding(at);
            while self.byte(at) == self.splitter {
                (at, trailing) = (at + 1, trailing + 1);
            }
            at += usize::from(self.byte(at) == b'\r');
            if self.byte(at) != b'\n' {
                return None;
            }
        }
        piece.fewest_trailing = piece.fewest_trailing.min(trailing);
        Some(at + 1)
    }

    #[inline(always)]
    fn value(&self, at: usize, piece: &mut Piece) -> Option<usize> {
        let cell = self.after_padding(at);
        let is_quoted = self.byte(cell) == b'"';
        let start = cell + usize::from(is_quoted);
        let is_negative = self.byte(start) == b'-';
        let digits = start + usize::from(is_negative);
        let (magnitude, end) = self.digits(digits);
        let ends_cell = |end: usize| match self.byte(end) {
            byte if is_quoted => byte == b'"',
            byte => byte == b'\n' || byte == self.splitter || byte == b'\r',
        };
        // Nineteen digits always fit in 64 bits.
        if (1..=19).contains(&(end - digits)) && ends_cell(end) {
            return push_integer(magnitude, is_negative, piece)
                .then_some(end + usize::from(is_quoted));
        }
        if self.mark == Mark::Point
            && piece.holding == Holding::Floats
            && matches!(self.byte(end), b'.' | b'e' | b'E')
            && let Ok((value, len)) =
                fast_float2::parse_partial::<f64, _>(&self.text.as_bytes()[start..])
            && start + len > end
            && ends_cell(start + len)
        {
            piece.words.push(value.to_bits());
            return Some(start + len + usize::from(is_quoted));
        }
        self.other_value(cell, piece)
    }

    /// One such as `1,5`, `"1,234.5"` or `nan`.
    fn other_value(&self, at: usize, piece: &mut Piece) -> Option<usize> {
        let (cell, end) = self.any_cell(at)?;
        if cell.ends_with(',') || (self.separator == Separator::Comma && cell.contains(' ')) {
            return None;
        }
        match (self.mark.read(cell)?, piece.holding) {
            (Number::Integer(value, nearest), _) => {
                return push_integer(
                    value.unsigned_abs().try_into().ok()?,
                    nearest.is_sign_negative(),
                    piece,
                )
                .then_some(end);
            }
            (Number::Float(value), Holding::Floats) => piece.words.push(value.to_bits()),
            (number, Holding::Complex) => piece.words.extend(number.parts().map(f64::to_bits)),
            _ => return None,
        }
        Some(end)
    }

    /// A cell that has no quote, comment or byte order mark inside it.
    fn any_cell(&self, at: usize) -> Option<(&'a str, usize)> {
        let is_quoted = self.byte(at) == b'"';
        let start = at + usize::from(is_quoted);
        let is_end = |byte: u8| {
            matches!(byte, b'"' | b'#' | b'\r' | b'\n')
                || (!is_quoted && self.separator.splits_at(byte))
        };
        let end = (start..).find(|&at| is_end(self.byte(at)))?;
        let cell = self.text.get(start..end)?.trim();
        let is_plain = !cell.is_empty()
            && !cell.starts_with('\u{feff}')
            && (self.byte(end) == b'"') == is_quoted;
        is_plain.then_some((cell, end + usize::from(is_quoted)))
    }

    /// The value of a run of digits, which wraps, and where it ends.
    #[inline(always)]
    fn digits(&self, mut at: usize) -> (u64, usize) {
        const POWERS: [u64; 9] =
            [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        let mut value = 0u64;
        // Eight bytes at a time, since a loop over the digits would mispredict its end for most numbers.
        while let Some(&bytes) = self.text.as_bytes().get(at..).and_then(<[u8]>::first_chunk) {
            let digits = u64::from_le_bytes(bytes) ^ (EACH_BYTE * u64::from(b'0'));
            let over_nine =
                (digits | digits.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80);
            let count = over_nine.trailing_zeros() / 8;
            value = value
                .wrapping_mul(POWERS[count as usize])
                .wrapping_add(join_digits(digits.unbounded_shl(64 - 8 * count)));
            at += count as usize;
            if count < 8 {
                return (value, at);
            }
        }
        while self.byte(at).is_ascii_digit() {
            (value, at) =
                (value.wrapping_mul(10).wrapping_add((self.byte(at) - b'0').into()), at + 1);
        }
        (value, at)
    }
}

/// The number whose eight digits are these bytes, the first lowest. Each step joins neighbours.
#[inline(always)]
fn join_digits(digits: u64) -> u64 {
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff
}

/// False for one that the piece has to take a note of.
#[inline(always)]
fn push_integer(magnitude: u64, is_negative: bool, piece: &mut Piece) -> bool {
    if piece.holding == Holding::Integers {
        let sign = u64::from(is_negative).wrapping_neg();
        piece.words.push((magnitude ^ sign).wrapping_sub(sign));
        piece.has_negative |= is_negative & (magnitude != 0);
        let is_noted = magnitude <= LARGEST_EXACT
            || (magnitude <= i64::MAX as u64 && piece.first_inexact.is_some());
        return is_noted && (magnitude | !sign) != 0;
    }
    piece.words.push((magnitude as f64).to_bits() | u64::from(is_negative) << 63);
    piece.words.extend((piece.holding == Holding::Complex).then_some(0));
    magnitude <= LARGEST_EXACT || piece.first_inexact.is_some()
}
