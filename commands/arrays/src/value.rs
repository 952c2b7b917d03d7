//! Conversions between the element types and the widest Rust numbers.

use half::{bf16, f16};
use vecadd_host::Element;

/// The conversions are those of `as`: integers wrap, and floats round once, to nearest even.
pub trait Value: Element {
    fn from_f64(value: f64) -> Self;
    fn from_i128(value: i128) -> Self;
    fn to_f64(self) -> f64;
    fn to_i128(self) -> i128;
}

macro_rules! primitives {
    ($($t:ty),*) => {$(
        impl Value for $t {
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            fn from_i128(value: i128) -> Self {
                // From 64 bits it is one instruction, and from 128 a library call.
                i64::try_from(value).map_or_else(|_| value as Self, |value| value as Self)
            }

            fn to_f64(self) -> f64 {
                self as f64
            }

            fn to_i128(self) -> i128 {
                self as i128
            }
        }
    )*};
}

macro_rules! halves {
    ($($t:ty),*) => {$(
        impl Value for $t {
            fn from_f64(value: f64) -> Self {
                Self::from_f32(round_to_odd(value))
            }

            fn from_i128(value: i128) -> Self {
                Value::from_f64(f64::from_i128(value))
            }

            fn to_f64(self) -> f64 {
                self.to_f32().into()
            }

            fn to_i128(self) -> i128 {
                self.to_f32() as i128
            }
        }
    )*};
}

primitives!(f32, f64, i8, i16, i32, i64, u8, u16, u32, u64);
halves!(f16, bf16);

/// Narrows so that a second rounding is still right: the last bit records that something was cut.
/// The half crate's own `from_f64` rounds twice.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || !nearest.is_finite() {
        return nearest;
    }
    let was_rounded_up = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(was_rounded_up)) | 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_is_rounded_once() {
        let (tie, nudge) = (1.0 + 2f64.powi(-11), 2f64.powi(-40));
        let narrowed =
            [tie - nudge, tie, tie + nudge].map(|x| <f16 as Value>::from_f64(x).to_bits());
        assert_eq!(narrowed, [0x3c00, 0x3c00, 0x3c01]);
        assert_eq!(<f16 as Value>::from_f64(-1e-300).to_bits(), 0x8000);
    }
}
