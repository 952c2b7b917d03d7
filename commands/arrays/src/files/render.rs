//! Sums as text or JSON, in the fewest digits that read back to the same bits.

use super::array_type::ArrayType;
use crate::value::Value;
use bytemuck::pod_read_unaligned;
use std::fmt::{Result, Write};
use vecadd_host::element::{Dtype, Number};
use vecadd_host::with_dtype;

#[derive(Clone, Copy, Debug)]
pub enum Rendering {
    Table {
        columns: usize,
        separator: char,
    },
    /// The inside of a flat array.
    Json,
}

impl Rendering {
    /// Appends these elements, of which the first is the array's `first`.
    pub fn write(
        self,
        out: &mut String,
        first: usize,
        array_type: ArrayType,
        elements: &[u8],
    ) -> Result {
        let write: Writer = with_dtype!(array_type.part, T => |out, bytes| number::<T>(out, pod_read_unaligned(bytes)));
        for (index, element) in (first..).zip(elements.chunks_exact(array_type.size())) {
            let (real, imaginary) = element.split_at(array_type.part.size());
            match self {
                Self::Table { columns, separator } => {
                    cell(out, write, real, imaginary)?;
                    out.push(if (index + 1).is_multiple_of(columns) { '\n' } else { separator });
                }
                Self::Json => {
                    out.push_str(if index == 0 { "" } else { ", " });
                    json_element(out, write, real, imaginary)?;
                }
            }
        }
        Ok(())
    }
}

/// Appends the number that has these bytes.
type Writer = fn(&mut String, &[u8]) -> Result;

/// A real number's `imaginary` is empty.
fn cell(out: &mut String, write: Writer, real: &[u8], imaginary: &[u8]) -> Result {
    write(out, real)?;
    if !imaginary.is_empty() {
        let start = out.len();
        write(out, imaginary)?;
        if !out[start..].starts_with('-') {
            out.insert(start, '+');
        }
        out.push('j');
    }
    Ok(())
}

fn json_element(out: &mut String, write: Writer, real: &[u8], imaginary: &[u8]) -> Result {
    if !imaginary.is_empty() {
        out.push('[');
        json_element(out, write, real, &[])?;
        out.push_str(", ");
        json_element(out, write, imaginary, &[])?;
        return out.write_char(']');
    }
    let start = out.len();
    write(out, real)?;
    // JSON has no NaN and no infinity.
    if !out.ends_with(|last: char| last.is_ascii_digit()) {
        out.insert(start, '"');
        out.push('"');
    }
    Ok(())
}

fn number<T: Value>(out: &mut String, value: T) -> Result {
    match T::DTYPE {
        _ if value.is_nan() => out.write_str("nan"),
        Dtype::F16 | Dtype::Bf16 | Dtype::F32 => {
            // Readers parse an f64 and then narrow it, so digits are tried the same way.
            let reads_back = |text: &str| text.parse().is_ok_and(|x| T::from_f64(x).is_same(value));
            let (start, wide) = (out.len(), value.to_f64());
            if T::DTYPE == Dtype::F32 {
                write!(out, "{value:?}")?;
                if reads_back(&out[start..]) {
                    return Ok(());
                }
                out.truncate(start);
            }
            let mut tries = (0..9).map(|decimals| format!("{wide:.decimals$e}"));
            let shortest = tries.find(|text| reads_back(text)).and_then(|text| text.parse().ok());
            write!(out, "{:?}", shortest.unwrap_or(wide))
        }
        _ => write!(out, "{value:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use half::{bf16, f16};

    fn text<T: Value>(value: T) -> String {
        let mut out = String::new();
        number(&mut out, value).unwrap();
        out
    }

    fn assert_reads_back<T: Value>(bits: u64) {
        let value = T::from_low_bits(bits);
        assert!(T::from_f64(text(value).parse().unwrap()).is_same(value), "{value:?}");
    }

    #[test]
    fn narrow_floats_read_back_through_f64() {
        (0..1 << 16).for_each(assert_reads_back::<f16>);
        (0..1 << 16).for_each(assert_reads_back::<bf16>);
        // The one f32 whose shortest digits are rounded wrongly by way of f64.
        assert_reads_back::<f32>(7.038531e-26f32.to_bits().into());
    }

    #[test]
    fn floats_are_short_and_look_like_floats() {
        assert_eq!([0.1, 3.0, -0.0].map(|x| text(f16::from_f32(x))), ["0.1", "3.0", "-0.0"]);
        assert_eq!([1e300, f64::NEG_INFINITY, -f64::NAN].map(text), ["1e300", "-inf", "nan"]);
    }
}
