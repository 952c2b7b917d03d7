//! Turns runs of digits into integers, and those into floats, as quickly as can be.
//!
//! A library's parser would go over the digits a second time, and knows no decimal comma or thousands.

/// So many digits always fit in 64 bits.
pub const MOST_DIGITS: usize = 19;
/// Every integer up to this is also a float.
pub const LARGEST_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

const fn powers<const COUNT: usize>(base: u64) -> [u64; COUNT] {
    let (mut powers, mut exponent) = ([1; COUNT], 1);
    while exponent < COUNT {
        powers[exponent] = powers[exponent - 1] * base;
        exponent += 1;
    }
    powers
}

/// All that fit in 64 bits.
static TENS: [u64; 20] = powers(10);
static FIVES: [u64; 28] = powers(5);

/// Appends the digits that start `at` to `value`, which wraps. Also gives where they end.
#[inline(always)]
pub fn append_digits(mut value: u64, text: &[u8], mut at: usize) -> (u64, usize) {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    // Eight bytes at a time, since a loop over the digits would mispredict its end for most numbers.
    while let Some(&bytes) = text.get(at..).and_then(<[u8]>::first_chunk) {
        let digits = u64::from_le_bytes(bytes) ^ (EACH_BYTE * u64::from(b'0'));
        let over_nine =
            (digits | digits.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80);
        if over_nine != 0 {
            let count = over_nine.trailing_zeros() / 8;
            let last = join_digits(digits << 8 << (56 - 8 * count));
            return (
                value.wrapping_mul(TENS[count as usize]).wrapping_add(last),
                at + count as usize,
            );
        }
        (value, at) = (value.wrapping_mul(TENS[8]).wrapping_add(join_digits(digits)), at + 8);
    }
    while let Some(digit @ b'0'..=b'9') = text.get(at) {
        (value, at) = (value.wrapping_mul(10).wrapping_add((digit - b'0').into()), at + 1);
    }
    (value, at)
}

/// The number whose eight digits are these bytes, the first lowest. Each step joins neighbours.
#[inline(always)]
fn join_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The float nearest to `digits` × 10^`exponent`. `None` for an exponent that is far from 0.
///
/// Each way is exact until its one rounding.
#[inline(always)]
pub fn nearest_float(digits: u64, exponent: i64) -> Option<f64> {
    let places = exponent.unsigned_abs() as usize;
    // Short numbers, whose length is steady through a file, so that the branch is predicted.
    if digits < TENS[14] && exponent <= 0 && places < 19 {
        return Some(digits as i64 as f64 / TENS[places] as i64 as f64);
    }
    if exponent >= 0 {
        return Some((u128::from(digits) * u128::from(*TENS.get(places)?)) as f64);
    }
    // 10^n is 5^n × 2^n. The dividend is shifted so that the quotient has 62 or 63 bits.
    let divisor = *FIVES.get(places)?;
    let shift = 62 + (digits | 1).leading_zeros() - divisor.leading_zeros();
    let dividend = u128::from(digits) << shift;
    let quotient = (dividend / u128::from(divisor)) as u64;
    // The remainder becomes the last bit. That is far below the float's last, so it only breaks a tie.
    let is_inexact = quotient.wrapping_mul(divisor) != dividend as u64;
    let scale = f64::from_bits((1023 - u64::from(shift) - places as u64) << 52);
    Some((quotient | u64::from(is_inexact)) as i64 as f64 * scale)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::hash;

    /// Rust's own parser rounds correctly.
    #[track_caller]
    fn assert_nearest(digits: u64, exponent: i64) {
        let expected: f64 = format!("{digits}e{exponent}").parse().unwrap();
        assert_eq!(
            nearest_float(digits, exponent).unwrap().to_bits(),
            expected.to_bits(),
            "{digits}e{exponent}"
        );
    }

    #[test]
    fn any_digits_give_the_nearest_float() {
        for case in 0..500_000 {
            assert_nearest(
                hash(1, case).unbounded_shr(case as u32 % 65),
                (hash(2, case) % 47) as i64 - 27,
            );
        }
    }

    #[test]
    fn a_tie_goes_to_even_and_its_neighbours_do_not() {
        for case in 0..100_000 {
            // An odd number of 54 bits is halfway between two floats, and stays so when it is halved.
            let (tie, halvings) = (hash(3, case) >> 10 | 1 << 53 | 1, case % 5);
            for digits in [0, 1, 2].map(|step| tie * FIVES[halvings] + step - 1) {
                assert_nearest(digits, -(halvings as i64));
            }
        }
    }
}
