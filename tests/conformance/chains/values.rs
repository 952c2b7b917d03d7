//! What a chain must give.

use crate::enumeration::{Binary, Chain, Unary};
use crate::numbers::Type;
use crate::suite::ROWS;
use fastrand::Rng;

/// The operands for chains of one width. Each value is in the low bits of its word.
pub struct Rows {
    pub bits: u32,
    pub operands: [Vec<u64>; 4],
}

impl Rows {
    /// Half have every choice among four extremes.
    pub fn new(bits: u32, rng: &mut Rng) -> Self {
        let number = Type { kind: 'i', bits };
        let (edges, least) = (number.edges(), 1u64 << (bits - 1));
        let operands = [0, 2, 4, 6].map(|shift| {
            Vec::from_iter((0..ROWS).map(|row| match row / 128 {
                0 | 1 => [0, least - 1, least, least | (least - 1)][row >> shift & 3],
                2 => edges[rng.usize(..edges.len())] as u64,
                _ => number.random(rng) as u64,
            }))
        });
        Self { bits, operands }
    }

    /// The least integer stands for that of any width.
    pub fn constant(&self, value: i64) -> u64 {
        if value == i64::MIN {
            1 << (self.bits - 1)
        } else {
            self.cut(value as u64)
        }
    }

    fn cut(&self, value: u64) -> u64 {
        value & (u64::MAX >> (64 - self.bits))
    }

    pub fn results(&self, chain: &Chain, scalar: u64) -> Vec<u64> {
        let (bits, of) = (self.bits, |part| self.results(part, scalar));
        let wide = |value, is_signed| extend(value, bits, is_signed);
        match chain {
            Chain::Operand(place) => self.operands[*place].clone(),
            Chain::Scalar => vec![scalar; ROWS],
            Chain::Constant(value) => vec![self.constant(*value); ROWS],
            Chain::Unary(operation, part) => Vec::from_iter(of(part).into_iter().map(|a| {
                self.cut(match *operation {
                    Unary::Neg => a.wrapping_neg(),
                    Unary::Not => !a,
                    Unary::Abs => wide(a, true).unsigned_abs() as u64,
                    Unary::Narrow(is_signed) => extend(a, bits / 2, is_signed) as u64,
                })
            })),
            Chain::Binary(operation, parts) => {
                Vec::from_iter(of(&parts[0]).into_iter().zip(of(&parts[1])).map(|(a, b)| {
                    self.cut(match *operation {
                        Binary::Add => a.wrapping_add(b),
                        Binary::Sub => a.wrapping_sub(b),
                        Binary::Mul => a.wrapping_mul(b),
                        Binary::And => a & b,
                        Binary::Or => a | b,
                        Binary::Xor => a ^ b,
                        Binary::Shl => a << (b as u32 & (bits - 1)),
                        Binary::Shr(signed) => (wide(a, signed) >> (b as u32 & (bits - 1))) as u64,
                        Binary::Min(signed) => wide(a, signed).min(wide(b, signed)) as u64,
                        Binary::Max(signed) => wide(a, signed).max(wide(b, signed)) as u64,
                        Binary::MulHigh(signed) => {
                            (wide(a, signed).wrapping_mul(wide(b, signed)) >> bits) as u64
                        }
                        Binary::Less(signed) => (wide(a, signed) < wide(b, signed)).into(),
                    })
                }))
            }
            Chain::If((comparison, is_signed), _, parts) => {
                let [a, b, then, otherwise] = parts.each_ref().map(of);
                let when = match *comparison {
                    "!=" => [true, false, true],
                    _ => ['<', '=', '>'].map(|sign| comparison.contains(sign)),
                };
                let order = |row: usize| wide(a[row], *is_signed).cmp(&wide(b[row], *is_signed));
                let chosen = |row| {
                    if when[(order(row) as i8 + 1) as usize] {
                        then[row]
                    } else {
                        otherwise[row]
                    }
                };
                (0..ROWS).map(chosen).collect()
            }
        }
    }
}

fn extend(value: u64, bits: u32, is_signed: bool) -> i128 {
    let top = value << (64 - bits);
    if is_signed {
        (top as i64 >> (64 - bits)).into()
    } else {
        (top >> (64 - bits)).into()
    }
}
