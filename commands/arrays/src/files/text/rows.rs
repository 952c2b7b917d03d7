//! Parses one chunk of a table's rows.

use super::cells::{Content, Separator};
use super::errors::Fault;
use super::layout::{Layout, Role};
use super::lines::{
    is_blank, is_comment, is_numeric, is_unclosed, take_line, without_remark, words,
};
use super::number::{DecimalMark, Number};
use crate::files::{array_type::Kind, excerpt::excerpt};
use lexical_parse_integer::FromLexical;

/// A float holds every integer below this.
const EXACT_LIMIT: u64 = 1 << f64::MANTISSA_DIGITS;
const TOO_WIDE: &str = " does not fit a 64-bit integer with the others";
const ROUNDED: &str = " would be rounded, since the sum is made in floats";

pub enum Stop {
    Fault(Fault),
    /// The table must be read again, as this kind of number.
    Needs(Kind),
}

/// All that is learnt from some lines, but for their values.
#[derive(Default)]
pub struct Found {
    pub stop: Option<Stop>,
    /// How many words the values take. A complex number takes two.
    pub len: usize,
    /// Up to the last that is no row.
    pub lines: Vec<Role>,
    /// A line for each row.
    pub labels: String,
    /// Whether a number has more than a decimal mark in it, as `1,234.5` has.
    pub has_groups: bool,
    /// No integer is outside these.
    pub bounds: [i128; 2],
    /// Which integers were written as `-0`. They keep the sign if the sum is made in floats.
    pub negative_zeros: Vec<usize>,
    /// Says which integer would change if the sum were made in floats.
    pub first_inexact: Option<String>,
}

impl Found {
    pub fn append(&mut self, next: Self, first_line: usize) {
        if !next.lines.is_empty() {
            self.lines.resize(first_line - 1, Role::Value);
            self.lines.extend(next.lines);
        }
        self.negative_zeros.extend(next.negative_zeros.iter().map(|index| self.len + index));
        self.len += next.len;
        self.labels += &next.labels;
        self.has_groups |= next.has_groups;
        self.bounds = next.bounds.into_iter().fold(self.bounds, including);
        self.first_inexact = self.first_inexact.take().or(next.first_inexact);
        self.stop = next.stop;
    }
}

fn including<T: Ord + Copy>([least, greatest]: [T; 2], value: T) -> [T; 2] {
    [least.min(value), greatest.max(value)]
}

pub struct Parser<'a> {
    pub layout: &'a Layout<'a>,
    pub mark: DecimalMark,
    pub kind: Kind,
    /// Has room for the values.
    pub out: &'a mut [u64],
    pub found: Found,
}

impl Parser<'_> {
    pub fn parse(mut self, mut text: &str, first_line: usize) -> Found {
        let (mut number, mut respelled) = (first_line, String::new());
        let may_be_plain = self.layout.columns[0] != Role::Empty
            && self.layout.columns[1..].iter().all(|&role| role == Role::Value)
            && (self.layout.separator, self.mark) != (Separator::Comma, DecimalMark::Comma)
            && self.kind != Kind::Complex;
        while self.found.stop.is_none() {
            number += if may_be_plain { self.plain_rows(&mut text) } else { 0 };
            let Some(line) = take_line(&mut text).map(without_remark) else { break };
            match self.role_of(line) {
                Role::Value => self.found.stop = self.row(line, number, &mut respelled).err(),
                role => {
                    self.found.lines.resize(number - first_line, Role::Value);
                    self.found.lines.push(role);
                }
            }
            number += 1;
        }
        Found { has_groups: !respelled.is_empty(), ..self.found }
    }

    /// The quick way: one pass finds lines, cells and digits. It takes rows off `text` and counts them,
    /// up to the first that has more than plain numbers after a plain label. `row` must read them alike.
    #[inline(never)]
    fn plain_rows(&mut self, text: &mut &str) -> usize {
        let Self { layout, mark, kind, ref mut out, ref mut found } = *self;
        let (separator, labels) = (layout.separator.bytes()[0], layout.columns[0] == Role::Label);
        let (columns, mut label) = (layout.columns.len() - usize::from(labels), &[][..]);
        let is_in_label = |it: &&u8| matches!(it, b' ' | b'!' | b'$'..=b'~') && **it != separator;
        let (mut rest, mut unread, mut len, mut bounds) = (text.as_bytes(), text.len(), 0, [0; 2]);
        for (out, count) in out[found.len..].iter_mut().zip(1..) {
            if labels && count == len + 1 {
                (label, rest) = match rest.split_at(rest.iter().take_while(is_in_label).count()) {
                    (label @ [_, ..], [end, next @ ..]) if *end == separator => (label, next),
                    _ => break,
                };
            }
            let cell = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
            let (is_quoted, cell) = cell.strip_prefix(b"\"").map_or((false, cell), |it| (true, it));
            let read = match kind {
                Kind::Float => plain_float(cell, mark),
                _ => plain_integer(cell, &mut bounds),
            };
            let Some((bits, after)) = read else { break };
            let after = if is_quoted { after.strip_prefix(b"\"") } else { Some(after) };
            match (after, count == len + columns) {
                (Some([end, next @ ..]), false) if *end == separator => (*out, rest) = (bits, next),
                (Some([b'\n', next @ ..] | [b'\r', b'\n', next @ ..]), true) => {
                    (*out, rest, len, unread) = (bits, next, count, next.len());
                    if labels {
                        found.labels.extend([str::from_utf8(label).unwrap_or("").trim(), "\n"]);
                    }
                }
                _ => break,
            }
        }
        found.bounds = bounds.map(i128::from).into_iter().fold(found.bounds, including);
        (*text, found.len) = (&text[text.len() - unread..], found.len + len);
        len / columns
    }

    fn role_of(&self, line: &str) -> Role {
        let Layout { separator, columns, header, first_row, .. } = self.layout;
        if !is_comment(line) {
            return if is_blank(line) { Role::Empty } else { Role::Value };
        }
        // Among rows, hashes alone may be a number that a spreadsheet hid.
        let is_among_rows = header.is_some() || line.as_ptr() > first_row.as_ptr();
        let is_hidden = is_among_rows && line.starts_with("###") && words(line).next().is_none();
        let mut cells = separator.cells(line);
        let is_value = |cell| matches!(Content::of(cell), Content::Number | Content::Odd);
        let fits = |&role: &Role| cells.next().is_some_and(is_value) || role != Role::Value;
        let is_row = columns[0] == Role::Label && columns.iter().all(fits);
        match is_hidden || is_row && cells.all(str::is_empty) {
            true => Role::Value,
            false if is_numeric(line) => Role::CommentedRow,
            false => Role::Comment,
        }
    }

    fn row(&mut self, line: &str, number: usize, respelled: &mut String) -> Result<(), Stop> {
        let (layout, mut cells) = (self.layout, self.layout.separator.cells(line));
        for column in 0.. {
            let cell = cells.next();
            let fault = || Stop::Fault(layout.fault(line, number, column, cell));
            let place = || layout.place(number, column) + ": " + &excerpt(cell.unwrap_or(""));
            match (layout.columns.get(column), cell) {
                (Some(Role::Value), Some(cell)) => {
                    self.store(self.mark.read(cell, respelled).ok_or_else(fault)?, place)?
                }
                (Some(Role::Label), _) if !cell.is_some_and(is_unclosed) => {
                    let is_last = !layout.columns[column + 1..].contains(&Role::Label);
                    self.found.labels.extend([cell.unwrap_or(""), if is_last { "\n" } else { " " }])
                }
                (None, None) => break,
                (None | Some(Role::Empty), None | Some("")) => {}
                _ => return Err(fault()),
            }
        }
        Ok(())
    }

    fn store(&mut self, value: Number, place: impl Fn() -> String) -> Result<(), Stop> {
        let (Number { real, imaginary, integer }, found) = (value, &mut self.found);
        if let Some(exact) = integer.filter(|it| it.unsigned_abs() > EXACT_LIMIT.into()) {
            let is_too_wide = self.kind != Kind::Signed && i64::try_from(exact).is_err();
            if found.first_inexact.is_none() && (is_too_wide || real as i128 != exact) {
                found.first_inexact = Some(place() + if is_too_wide { TOO_WIDE } else { ROUNDED });
            }
        }
        let bits: &[u64] = match (self.kind, integer, imaginary) {
            (Kind::Complex, ..) => &[real, imaginary.unwrap_or(0.0)].map(f64::to_bits),
            (_, _, Some(_)) => return Err(Stop::Needs(Kind::Complex)),
            (Kind::Float, ..) => &[real.to_bits()],
            (_, None, _) => return Err(Stop::Needs(Kind::Float)),
            (_, Some(exact), _) => {
                found.negative_zeros.extend((real.to_bits() == 1 << 63).then_some(found.len));
                found.bounds = including(found.bounds, exact);
                &[exact as u64]
            }
        };
        self.out[found.len..][..bits.len()].copy_from_slice(bits);
        found.len += bits.len();
        Ok(())
    }
}

/// The bits of the integer that a text starts with, unless it is `-0` or large, and what follows.
fn plain_integer<'a>(text: &'a [u8], bounds: &mut [i64; 2]) -> Option<(u64, &'a [u8])> {
    let (integer, len) = i64::from_lexical_partial(text).ok()?;
    *bounds = including(*bounds, integer);
    let is_plain =
        integer.unsigned_abs() < EXACT_LIMIT && (text.starts_with(b"0") | (integer != 0));
    is_plain.then_some((integer as u64, &text[len..]))
}

/// The same for a float, unless it could be an integer that was rounded.
fn plain_float(text: &[u8], mark: DecimalMark) -> Option<(u64, &[u8])> {
    let (float, len) = mark.leading_float(text)?;
    let is_plain = float.abs() < EXACT_LIMIT as f64 || !text[1..len].iter().all(u8::is_ascii_digit);
    is_plain.then_some((float.to_bits(), &text[len..]))
}
