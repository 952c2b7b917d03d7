//! Reads an ordinary row in one pass over its bytes. Nearly all of a large file's time is spent here.
//!
//! It gives up on anything odd, and on every fault. `rows` then reads that line the thorough way, and a
//! test holds the two ways to the same results.

use super::cells::Separator;
use super::digits::{LARGEST_EXACT, MOST_DIGITS, append_digits, nearest_float};
use super::grid::Grid;
use super::number::{Mark, Number};
use super::piece::{Holding, Piece};
use std::ops::Range;

#[derive(Clone, Copy)]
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
        let (rows, (labels, span)) = (piece.rows, (grid.labels, &grid.span));
        // Each arm is compiled for its own constants.
        self.at = match (piece.holding, span.end) {
            (Holding::Integers, 1) => self.rows(Holding::Integers, 0, &(0..1), piece),
            (Holding::Integers, _) => self.rows(Holding::Integers, labels, span, piece),
            (Holding::Floats, _) => self.rows(Holding::Floats, labels, span, piece),
            (Holding::Complex, _) => self.rows(Holding::Complex, labels, span, piece),
        };
        piece.rows - rows
    }

    /// Like each step below, it gives the place after what it has read.
    #[inline(always)]
    fn rows(
        self,
        holding: Holding,
        labels: usize,
        span: &Range<usize>,
        piece: &mut Piece,
    ) -> usize {
        let (mut at, span) = (self.at, span.clone());
        while at < self.text.len() {
            let labelled = if labels > 0 { piece.labels.len() } else { 0 };
            let Some(next) = self.row(at, holding, labels, &span, piece) else {
                piece.words.truncate(piece.rows * span.len() * holding.words_an_element());
                piece.labels.truncate(labelled);
                break;
            };
            (at, piece.rows) = (next, piece.rows + 1);
        }
        at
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

    #[inline(always)]
    fn row(
        &self,
        mut at: usize,
        holding: Holding,
        labels: usize,
        span: &Range<usize>,
        piece: &mut Piece,
    ) -> Option<usize> {
        for column in 0..span.start {
            if column < labels {
                let label;
                (label, at) = self.any_cell(self.after_padding(at))?;
                piece.add_label(label, column + 1 == labels);
            }
            at = self.after_separator(at)?;
        }
        let mut left = span.len();
        loop {
            (at, left) = (self.value(at, holding, piece)?, left - 1);
            match self.byte(at) {
                _ if left == 0 => break,
                byte if byte == self.splitter => at += 1,
                _ => at = self.after_separator(at)?,
            }
        }
        if self.byte(at) == b'\n' {
            piece.fewest_trailing = 0;
            return Some(at + 1);
        }
        let last = self.after_padding(at);
        at = (last..).find(|&at| self.byte(at) != self.splitter)?;
        let end = at + usize::from(self.byte(at) == b'\r');
        (self.byte(end) == b'\n').then(|| {
            piece.fewest_trailing = piece.fewest_trailing.min(at - last);
            end + 1
        })
    }

    #[inline(always)]
    fn value(&self, at: usize, holding: Holding, piece: &mut Piece) -> Option<usize> {
        let is_end = |byte: u8| byte == b'\n' || byte == self.splitter || byte == b'\r';
        let bare = if self.byte(at) > b'"' { at } else { self.after_padding(at) };
        let end = match self.byte(bare) {
            b'"' => self.number(bare + 1, holding, |byte| byte == b'"', piece).map(|end| end + 1),
            _ => self.number(bare, holding, is_end, piece),
        };
        end.or_else(|| self.other_value(bare, piece))
    }

    /// One such as `-12`, `1.5e-3` or `1,234.5`, up to a byte that `is_end`.
    #[inline(always)]
    fn number(
        &self,
        start: usize,
        holding: Holding,
        is_end: impl Fn(u8) -> bool,
        piece: &mut Piece,
    ) -> Option<usize> {
        let (text, is_negative) = (self.text.as_bytes(), self.byte(start) == b'-');
        let first = start + usize::from(is_negative);
        let (mut digits, mut at) = append_digits(0, text, first);
        let mut count = at - first;
        if is_end(self.byte(at)) {
            return ((1..=MOST_DIGITS).contains(&count)
                && push_integer(digits, is_negative, holding, piece))
            .then_some(at);
        }
        if self.byte(at) == self.mark.other().symbol() as u8
            && (1..=3).contains(&count)
            && self.byte(first) != b'0'
        {
            while self.byte(at) == self.mark.other().symbol() as u8 {
                let group = at + 1;
                (digits, at) = append_digits(digits, text, group);
                count += Some(at - group).filter(|&len| len == 3)?;
            }
            if is_end(self.byte(at)) {
                return (count <= MOST_DIGITS && push_integer(digits, is_negative, holding, piece))
                    .then_some(at);
            }
        }
        if holding != Holding::Floats || count == 0 {
            return None;
        }
        let mut exponent = 0;
        if self.byte(at) == self.mark.symbol() as u8 {
            let fraction = at + 1;
            (digits, at) = append_digits(digits, text, fraction);
            (count, exponent) = (count + at - fraction, -((at - fraction) as i64));
        }
        if !is_end(self.byte(at)) {
            let power;
            (power, at) = self.exponent(at).filter(|&(_, end)| is_end(self.byte(end)))?;
            exponent += power;
        }
        let leading_zeros = || {
            text[first..]
                .iter()
                .take_while(|byte| b"0.,".contains(byte))
                .filter(|&&byte| byte == b'0')
                .count()
        };
        let magnitude = nearest_float(digits, exponent)
            .filter(|_| count <= MOST_DIGITS || count <= MOST_DIGITS + leading_zeros())?;
        piece.words.push(magnitude.to_bits() | u64::from(is_negative) << 63);
        Some(at)
    }

    #[inline(always)]
    fn exponent(&self, at: usize) -> Option<(i64, usize)> {
        let first = at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-'));
        let (power, end) = append_digits(0, self.text.as_bytes(), first);
        let sign = if self.byte(at + 1) == b'-' { -1 } else { 1 };
        (matches!(self.byte(at), b'e' | b'E') && (1..=3).contains(&(end - first)))
            .then(|| (sign * power as i64, end))
    }

    /// One such as `nan`, `1e300` or `1 234`.
    #[inline(never)]
    fn other_value(self, at: usize, piece: &mut Piece) -> Option<usize> {
        let (cell, end) = self.any_cell(at)?;
        if cell.ends_with(',') || (self.separator == Separator::Comma && cell.contains(' ')) {
            return None;
        }
        match (self.mark.read(cell)?, piece.holding) {
            (Number::Integer(value, nearest), _) => {
                return push_integer(
                    value.unsigned_abs().try_into().ok()?,
                    nearest.is_sign_negative(),
                    piece.holding,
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
    fn any_cell(self, at: usize) -> Option<(&'a str, usize)> {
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
}

/// False, and nothing is pushed, for one that the piece has to take a note of.
#[inline(always)]
fn push_integer(magnitude: u64, is_negative: bool, holding: Holding, piece: &mut Piece) -> bool {
    let sign = u64::from(is_negative).wrapping_neg();
    let is_noted = magnitude <= LARGEST_EXACT
        || (magnitude <= i64::MAX as u64 && piece.first_inexact.is_some());
    match holding {
        _ if !is_noted => return false,
        Holding::Integers if (magnitude | !sign) == 0 => return false,
        Holding::Integers => {
            (piece.has_negative, piece.magnitudes) =
                (piece.has_negative | is_negative, piece.magnitudes | magnitude);
            piece.words.push((magnitude ^ sign).wrapping_sub(sign));
        }
        Holding::Floats => piece.words.push((magnitude as i64 as f64).to_bits() | sign << 63),
        Holding::Complex => piece.words.extend([(magnitude as f64).to_bits() | sign << 63, 0]),
    }
    true
}
