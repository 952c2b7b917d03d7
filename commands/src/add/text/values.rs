//! The numbers of one chunk, stored in the narrowest type that holds them all.

use super::number::Number;
use std::fmt;

/// Each type holds the values of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueType {
    #[default]
    Integer,
    Float,
    Complex,
}

#[derive(Default)]
pub struct Values {
    pub value_type: ValueType,
    /// Row by row. A complex number takes two.
    pub bits: Vec<u64>,
    /// Which integers were written as `-0`. They keep the sign if the sum is made in floats.
    pub negative_zeros: Vec<usize>,
    pub has_non_integer: bool,
    pub has_negative: bool,
    /// The bits of every integer's magnitude together, so none is larger.
    pub magnitudes: u64,
    /// The first integer that is too large for `i64`, and the first that no 64-bit type holds.
    pub first_unsigned: Option<String>,
    pub first_too_wide: Option<String>,
    /// The first integer that a float would round.
    pub first_inexact: Option<String>,
}

impl Values {
    #[inline(always)]
    pub fn push(&mut self, number: Number, location: impl Fn() -> String) {
        match (number, self.value_type) {
            (Number::Small(small), ValueType::Integer) if self.first_unsigned.is_none() => {
                (self.magnitudes, self.has_negative) =
                    (self.magnitudes | small.unsigned_abs(), self.has_negative | (small < 0));
                self.bits.push(small as u64);
            }
            (Number::Float(float), ValueType::Float) if self.has_non_integer => {
                self.bits.push(float.to_bits())
            }
            (Number::Small(small), _) => {
                self.push_any(Number::Integer(small.into(), small as f64), &location)
            }
            _ => self.push_any(number, &location),
        }
    }

    fn push_any(&mut self, number: Number, location: &dyn Fn() -> String) {
        let needed = match number {
            Number::Integer(exact, nearest) => self.note_integer(exact, nearest, location),
            Number::Complex(..) => ValueType::Complex,
            _ => ValueType::Float,
        };
        self.has_non_integer |= !matches!(number, Number::Integer(..));
        if needed > self.value_type {
            self.widen(needed);
        }
        // After `widen`, which takes it for the sign of the integers that are stored.
        self.has_negative |= matches!(number, Number::Integer(..0, _));
        match (number, self.value_type) {
            (Number::Integer(exact, nearest), ValueType::Integer) => {
                if exact == 0 && nearest.is_sign_negative() {
                    self.negative_zeros.push(self.bits.len());
                }
                self.bits.push(exact as u64);
            }
            (_, ValueType::Complex) => self.bits.extend(number.parts().map(f64::to_bits)),
            _ => self.bits.push(number.parts()[0].to_bits()),
        }
    }

    /// Gives the type that the integers so far need.
    fn note_integer(
        &mut self,
        exact: i128,
        nearest: f64,
        location: &dyn Fn() -> String,
    ) -> ValueType {
        self.magnitudes |= exact.unsigned_abs() as u64;
        if exact.unsigned_abs() > 1 << f64::MANTISSA_DIGITS {
            if nearest as i128 != exact {
                self.first_inexact.get_or_insert_with(location);
            }
            match (i64::try_from(exact), u64::try_from(exact)) {
                (Ok(_), _) => {}
                (_, Ok(_)) => _ = self.first_unsigned.get_or_insert_with(location),
                _ => _ = self.first_too_wide.get_or_insert_with(location),
            }
        }
        let fits = self.first_overflow(self.has_negative || exact < 0).is_none();
        if fits { ValueType::Integer } else { ValueType::Float }
    }

    /// An integer that fits no 64-bit type with the others of its table.
    pub fn first_overflow(&self, table_has_negative: bool) -> Option<&String> {
        self.first_too_wide.as_ref().or(self.first_unsigned.as_ref().filter(|_| table_has_negative))
    }

    /// Converts the stored values, if they are narrower.
    pub fn widen(&mut self, wider: ValueType) {
        if self.value_type == ValueType::Integer && wider > ValueType::Integer {
            for bits in &mut self.bits {
                *bits =
                    if self.has_negative { *bits as i64 as f64 } else { *bits as f64 }.to_bits();
            }
            for index in std::mem::take(&mut self.negative_zeros) {
                self.bits[index] = (-0f64).to_bits();
            }
        }
        if self.value_type < ValueType::Complex && wider == ValueType::Complex {
            self.bits = self.bits.iter().flat_map(|&real| [real, 0]).collect();
        }
        self.value_type = wider.max(self.value_type);
    }
}

/// The first few, for a message.
impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = Vec::from_iter(self.bits.iter().take(8).map(|&bits| match self.value_type {
            ValueType::Integer if self.has_negative => (bits as i64).to_string(),
            ValueType::Integer => bits.to_string(),
            _ => f64::from_bits(bits).to_string(),
        }));
        write!(f, "{}{}", shown.join(" and "), if self.bits.len() > 8 { " and so on" } else { "" })
    }
}
