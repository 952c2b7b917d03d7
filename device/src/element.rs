//! The twelve types that arrays hold, and the types that they are computed in.

use crate::half::{bf16, f16, narrow_bf16, widen_bf16};
use crate::plain::Plain;
use core::ops::{Add, Mul};

/// A type that arrays hold.
///
/// # Safety
/// It has 1, 2, 4 or 8 bytes, and any bits are a value of it.
pub unsafe trait Scalar: Plain {
    /// Its name in Rust, which is also part of an entry's name.
    const NAME: &'static str;

    /// The type that it is computed in: `f32` for the 16-bit floats, and otherwise itself.
    type Wide: Arithmetic;

    /// The same value, to compute with.
    fn widen(self) -> Self::Wide;

    /// The nearest value, with ties to even.
    fn narrow(wide: Self::Wide) -> Self;

    /// The value with the low bits of `word`.
    fn from_word(word: u64) -> Self;

    /// The value's bits, widened with zeros.
    fn to_word(self) -> u64;

    /// Integers wrap. Floats round to nearest even, and keep subnormals.
    #[inline(always)]
    fn sum(x: Self, y: Self) -> Self {
        Self::narrow(x.widen().plus(y.widen()))
    }

    /// Adds two words as arrays of `Self`, if the type has a shorter way than one element at a time.
    #[inline(always)]
    fn sum_lanes(_words: [u64; 2]) -> Option<u64> {
        None
    }
}

/// A type that kernels compute in.
pub trait Arithmetic: Scalar {
    /// The sum. Integers wrap.
    fn plus(self, other: Self) -> Self;
}

/// `f32` or `f64`.
pub trait Real: Scalar<Wide = Self> + Arithmetic + Add<Output = Self> + Mul<Output = Self> {}

/// The part of [`Scalar`] for a type that is computed in as it is.
macro_rules! never_widened {
    ($t:ident) => {
        const NAME: &'static str = stringify!($t);
        type Wide = Self;

        #[inline(always)]
        fn widen(self) -> Self {
            self
        }

        #[inline(always)]
        fn narrow(wide: Self) -> Self {
            wide
        }
    };
}

macro_rules! bits_as_words {
    ($bits:ty) => {
        #[inline(always)]
        fn from_word(word: u64) -> Self {
            Self::from_bits(word as $bits)
        }

        #[inline(always)]
        fn to_word(self) -> u64 {
            self.to_bits().into()
        }
    };
}

macro_rules! integers {
    ($($int:ident)*) => {$(
        // SAFETY: any bits are an integer.
        unsafe impl Scalar for $int {
            never_widened!($int);

            #[inline(always)]
            fn from_word(word: u64) -> Self {
                word as Self
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                self as u64 & (u64::MAX >> (64 - Self::BITS))
            }

            #[inline(always)]
            fn sum_lanes([x, y]: [u64; 2]) -> Option<u64> {
                // One add does all lanes. Their top bits are added apart, so no carry crosses.
                const LOWS: u64 = u64::MAX / (u64::MAX >> (64 - $int::BITS));
                const TOPS: u64 = LOWS << ($int::BITS - 1);
                (Self::BITS < 32).then_some(((x & !TOPS) + (y & !TOPS)) ^ ((x ^ y) & TOPS))
            }
        }

        impl Arithmetic for $int {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
        }
    )*};
}

macro_rules! floats {
    ($($float:ident: $bits:ty),*) => {$(
        // SAFETY: any bits are a float.
        unsafe impl Scalar for $float {
            never_widened!($float);
            bits_as_words!($bits);
        }

        impl Real for $float {}

        impl Arithmetic for $float {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }
        }
    )*};
}

// A sum in `f32`, rounded back, equals one exact rounding: an `f32` has at least twice the
// precision of these types, and two bits more.
macro_rules! halves {
    ($($half:ident: $widen:path, $narrow:path, $target:literal $sum_pairs:ident);*) => {$(
        // SAFETY: it wraps a `u16`, and any bits are a float.
        unsafe impl Scalar for $half {
            const NAME: &'static str = stringify!($half);
            type Wide = f32;
            bits_as_words!(u16);

            #[inline(always)]
            fn widen(self) -> f32 {
                $widen(self)
            }

            #[inline(always)]
            fn narrow(wide: f32) -> Self {
                $narrow(wide)
            }

            #[cfg(all(target_os = "cuda", feature = $target))]
            #[inline(always)]
            fn sum_lanes([x, y]: [u64; 2]) -> Option<u64> {
                let sum = |shift: u32| crate::half::packed::$sum_pairs((x >> shift) as u32, (y >> shift) as u32);
                Some(u64::from(sum(32)) << 32 | u64::from(sum(0)))
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 u8 u16 u32 u64);
floats!(f32: u32, f64: u64);
halves!(f16: f16::to_f32, f16::from_f32, "sm_60" sum_f16; bf16: widen_bf16, narrow_bf16, "sm_80" sum_bf16);
