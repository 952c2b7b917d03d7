//! Turns a case's value into one word.

pub trait Bits {
    fn bits(self) -> u64;
}

/// Rust leaves open which NaN an operation gives, so all become the same one.
#[inline(always)]
pub fn one_nan<T: PartialOrd + From<f32>>(value: T) -> T {
    // The CPU's compiler knows that a NaN may stand for another, and would drop the replacement.
    #[cfg(not(target_os = "cuda"))]
    let value = core::hint::black_box(value);
    match value.partial_cmp(&value) {
        Some(_) => value,
        None => f32::NAN.into(),
    }
}

/// A change in any one of the words changes the result.
#[inline(always)]
pub fn digest<T: Bits>(values: impl IntoIterator<Item = T>) -> u64 {
    let step = |all: u64, value: T| all.rotate_left(5).wrapping_mul(0x9e37_79b9) ^ value.bits();
    values.into_iter().fold(1, step)
}

macro_rules! bits {
    ($(impl[$($generics:tt)*] $type:ty: |$value:pat_param| $bits:expr;)*) => {$(
        impl<$($generics)*> Bits for $type {
            #[inline(always)]
            fn bits(self) -> u64 {
                let $value = self;
                $bits
            }
        }
    )*};
    ($($narrow:ty)*) => { bits!($(impl[] $narrow: |value| value as u64;)*); };
}

bits!(bool char i8 i16 i32 i64 isize u8 u16 u32 usize);
bits! {
    impl[] u64: |value| value;
    impl[] u128: |value| digest([(value >> 64) as u64, value as u64]);
    impl[] i128: |value| (value as u128).bits();
    impl[] f32: |value| one_nan(value).to_bits().into();
    impl[] f64: |value| one_nan(value).to_bits();
    impl[T: Bits + Copy] &T: |value| (*value).bits();
    impl[T: Bits] Option<T>: |value| digest(value);
    impl[T: Bits, const N: usize] [T; N]: |values| digest(values);
    impl[A: Bits, B: Bits] (A, B): |(a, b)| digest([a.bits(), b.bits()]);
    impl[A: Bits, B: Bits, C: Bits] (A, B, C): |(a, b, c)| digest([a.bits(), b.bits(), c.bits()]);
}
