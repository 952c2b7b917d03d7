//! Reads the values of flags as people write them.

use std::time::Duration;

type Parsed<T> = Result<T, String>;

const LENGTH_FORMS: &str =
    "write a whole number such as 1000000, 1_000_000, 1e8, 2^24, 1<<24, 16M, 16Mi or 2^32+3";

#[derive(Debug)]
enum Flaw {
    Malformed,
    TooLarge,
}

/// A count: one term, or terms added and subtracted.
pub fn length(text: &str) -> Parsed<usize> {
    let compact: String = text.trim().chars().filter(|&c| c != '_').collect();
    let total = sum(&compact.to_ascii_lowercase());
    match total.and_then(|total| usize::try_from(total).or(Err(Flaw::TooLarge))) {
        Ok(length) => Ok(length),
        Err(Flaw::Malformed) => Err(LENGTH_FORMS.into()),
        Err(Flaw::TooLarge) => Err("that overflows 64 bits".into()),
    }
}

fn sum(text: &str) -> Result<u128, Flaw> {
    let is_operator = |&(at, _): &(usize, &str)| !text[..at].ends_with('e');
    let (mut total, mut start, mut sign) = (0u128, 0, "+");
    for (end, next_sign) in
        text.match_indices(['+', '-']).filter(is_operator).chain([(text.len(), "")])
    {
        let value = term(text[start..end].trim())?;
        total = match sign {
            "+" => total.checked_add(value).ok_or(Flaw::TooLarge)?,
            _ => total.checked_sub(value).ok_or(Flaw::Malformed)?,
        };
        (start, sign) = (end + 1, next_sign);
    }
    Ok(total)
}

fn term(text: &str) -> Result<u128, Flaw> {
    if let Some((base, exponent)) = text.split_once('^').or_else(|| text.split_once("**")) {
        return power(digits(base)?, exponent);
    }
    if let Some((base, shift)) = text.split_once("<<") {
        return scaled(base, power(2, shift)?);
    }
    if let Some((mantissa, exponent)) = text.split_once('e') {
        return scaled(mantissa, power(10, exponent.strip_prefix('+').unwrap_or(exponent))?);
    }
    let (text, step) = text.strip_suffix('i').map_or((text, 1000u128), |rest| (rest, 1024));
    match ['k', 'm', 'g', 't'].into_iter().position(|prefix| text.ends_with(prefix)) {
        Some(place) => scaled(&text[..text.len() - 1], step.pow(place as u32 + 1)),
        None if step == 1000 => digits(text),
        None => Err(Flaw::Malformed),
    }
}

fn digits(text: &str) -> Result<u128, Flaw> {
    let text = text.trim();
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Flaw::Malformed);
    }
    text.parse().or(Err(Flaw::TooLarge))
}

fn power(base: u128, exponent: &str) -> Result<u128, Flaw> {
    let exponent = u32::try_from(digits(exponent)?).or(Err(Flaw::TooLarge))?;
    base.checked_pow(exponent).ok_or(Flaw::TooLarge)
}

/// A decimal such as 2.5 times `factor`, exactly. The product must be whole.
fn scaled(decimal: &str, factor: u128) -> Result<u128, Flaw> {
    let (whole, fraction) = decimal.trim().split_once('.').unwrap_or((decimal, ""));
    let product =
        digits(&format!("{whole}{fraction}"))?.checked_mul(factor).ok_or(Flaw::TooLarge)?;
    let divisor = 10u128.checked_pow(fraction.len() as u32).ok_or(Flaw::Malformed)?;
    if product.is_multiple_of(divisor) { Ok(product / divisor) } else { Err(Flaw::Malformed) }
}

/// `X[,Y[,Z]]`. The launch's own check knows the limits.
pub fn dimensions(text: &str) -> Parsed<[u32; 3]> {
    let parts: Vec<&str> = text.split([',', 'x', 'X', '×']).collect();
    if parts.len() > 3 {
        return Err("give at most three dimensions: X,Y,Z".into());
    }
    let mut sizes = [1; 3];
    for (size, part) in sizes.iter_mut().zip(parts) {
        *size = u32::try_from(length(part)?).map_err(|_| {
            format!("{part} is too large: a grid is at most 2147483647,65535,65535, and a block 1024,1024,64")
        })?;
    }
    Ok(sizes)
}

/// `HxW`.
pub fn shape(text: &str) -> Parsed<[usize; 2]> {
    let (rows, columns) =
        text.split_once(['x', 'X', '×', ',']).ok_or("give rows and columns, such as 1000x777")?;
    let (rows, columns) = (length(rows)?, length(columns)?);
    match rows.checked_mul(columns) {
        None => Err("rows times columns overflows 64 bits".into()),
        Some(0) => Err("each dimension must be at least 1; -n 0 is the empty add".into()),
        Some(_) => Ok([rows, columns]),
    }
}

/// `90`, `1.5s`, `5m`, `1h 30m`. A bare number is seconds.
pub fn duration(text: &str) -> Parsed<Duration> {
    const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);
    let parsed = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    let sensible = parsed.filter(|duration| !duration.is_zero() && *duration <= LONGEST);
    sensible.ok_or_else(|| "give a time above zero and up to a year, such as 90s, 5m or 1h".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_read_as_people_write_them() {
        for (text, expected) in [
            ("0", 0),
            ("1_000_000", 1_000_000),
            ("1e8", 100_000_000),
            ("2.5E+6", 2_500_000),
            ("2^24", 1 << 24),
            ("2**24", 1 << 24),
            ("1 << 24", 1 << 24),
            ("16M", 16_000_000),
            ("16Mi", 1 << 24),
            ("1.5ki", 1536),
            ("2^32+3", (1 << 32) + 3),
            ("2^64-1", usize::MAX),
            ("9007199254740993", (1 << 53) + 1),
        ] {
            assert_eq!(length(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn lengths_that_are_not_whole_counts_are_refused() {
        for text in [
            "", "-1", "1-2", "1.5", "1e-3", "1.0001k", "16i", "M", "2^", "1+", "ten", "1 0", "é",
            "1,000",
        ] {
            assert_eq!(length(text), Err(LENGTH_FORMS.into()), "{text}");
        }
        for text in ["2^64", "1e20", "1e999999999999", "1<<200", "99999999T", &"9".repeat(50)] {
            assert!(length(text).unwrap_err().contains("overflows"), "{text}");
        }
    }

    #[test]
    fn dimensions_left_out_are_one() {
        assert_eq!(dimensions("16,8"), Ok([16, 8, 1]));
        assert_eq!(dimensions("2^31-1x2x3"), Ok([i32::MAX as u32, 2, 3]));
        assert!(dimensions("1,1,1,1").is_err() && dimensions("2^32").is_err());
    }

    #[test]
    fn durations_have_units_or_are_seconds() {
        assert_eq!(
            ["90", "1.5s", "1m 30s"].map(duration),
            [90_000, 1500, 90_000].map(|ms| Ok(Duration::from_millis(ms)))
        );
        assert!(
            ["0", "-1", "nan", "1e300", "9y", "soon"].iter().all(|text| duration(text).is_err())
        );
    }
}
