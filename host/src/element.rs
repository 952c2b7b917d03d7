//! The twelve types, at compile time ([`Element`]) and at run time ([`Dtype`]).

pub use half::{bf16, f16};
use std::fmt;
use std::ops::{Add, Mul};
use vecadd_device::Plain;

/// A type that vecadd adds: `f16`, `bf16`, `f32`, `f64`, and the integers of 8 to 64 bits.
///
/// Integers wrap. Floats are rounded to nearest even, keeping subnormals and signed zeros.
/// The trait is sealed.
pub trait Element:
    Sealed + Copy + Default + PartialEq + fmt::Debug + fmt::Display + Send + Sync
{
}

/// `f32` or `f64`: the types of [`StreamOps`](crate::StreamOps) and of the dot product. The trait is
/// sealed.
pub trait Float: Element + Add<Output = Self> + Mul<Output = Self> {}

impl Float for f32 {}
impl Float for f64 {}

/// Every user's `T: Element` brings these names into scope, where plain ones could clash.
#[doc(hidden)]
pub trait Sealed: bytemuck::Pod + Plain {
    const VECADD_DTYPE: Dtype;

    fn vecadd_sum(self, other: Self) -> Self;

    fn vecadd_is_nan(self) -> bool;

    fn vecadd_bits(self) -> u64;

    fn vecadd_from_bits(bits: u64) -> Self;
}

/// A type's name, without its path.
pub fn name_of<T>() -> &'static str {
    let whole = std::any::type_name::<T>();
    if whole.ends_with([']', '>']) { whole } else { whole.rsplit("::").next().unwrap_or(whole) }
}

impl<T: Element> Number for T {}

/// What the crate knows of an [`Element`]. Not part of the public API.
pub trait Number: Element {
    /// The type, as a value.
    const DTYPE: Dtype = Self::VECADD_DTYPE;

    /// The sum by the language's own operator, which shares no code with the kernels.
    #[inline]
    fn reference_sum(self, other: Self) -> Self {
        self.vecadd_sum(other)
    }

    /// Never, for an integer.
    #[inline]
    fn is_nan(self) -> bool {
        self.vecadd_is_nan()
    }

    /// The value's bits, widened with zeros.
    #[inline]
    fn bits(self) -> u64 {
        self.vecadd_bits()
    }

    /// The value with the low bits of `bits`.
    #[inline]
    fn from_low_bits(bits: u64) -> Self {
        Self::vecadd_from_bits(bits)
    }

    /// Equality bit for bit, except that any NaN equals any NaN.
    #[inline]
    fn is_same(self, other: Self) -> bool {
        (self.bits() == other.bits()) | (self.is_nan() & other.is_nan())
    }
}

macro_rules! elements {
    ($($variant:ident: $t:ident in $bits:ident, $sum:path, $is_nan:expr;)*) => {
        /// An element type, chosen at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Dtype {
            $($variant),*
        }

        impl Dtype {
            /// Every type.
            pub const ALL: [Self; 12] = [$(Self::$variant),*];

            /// The type's name in Rust.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($t)),*
                }
            }

            /// Bytes in an element.
            pub fn size(self) -> usize {
                match self {
                    $(Self::$variant => size_of::<$t>()),*
                }
            }
        }

        $(
            impl Element for $t {}
            impl Sealed for $t {
                const VECADD_DTYPE: Dtype = Dtype::$variant;

                #[inline]
                fn vecadd_sum(self, other: Self) -> Self {
                    $sum(self, other)
                }

                #[inline]
                fn vecadd_is_nan(self) -> bool {
                    $is_nan(self)
                }

                #[inline]
                fn vecadd_bits(self) -> u64 {
                    $bits::from_ne_bytes(self.to_ne_bytes()).into()
                }

                #[inline]
                fn vecadd_from_bits(bits: u64) -> Self {
                    Self::from_ne_bytes((bits as $bits).to_ne_bytes())
                }
            }
        )*
    };
}

elements! {
    F16: f16 in u16, Add::add, f16::is_nan;
    Bf16: bf16 in u16, Add::add, bf16::is_nan;
    F32: f32 in u32, Add::add, f32::is_nan;
    F64: f64 in u64, Add::add, f64::is_nan;
    I8: i8 in u8, i8::wrapping_add, never;
    I16: i16 in u16, i16::wrapping_add, never;
    I32: i32 in u32, i32::wrapping_add, never;
    I64: i64 in u64, i64::wrapping_add, never;
    U8: u8 in u8, u8::wrapping_add, never;
    U16: u16 in u16, u16::wrapping_add, never;
    U32: u32 in u32, u32::wrapping_add, never;
    U64: u64 in u64, u64::wrapping_add, never;
}

fn never<T>(_: T) -> bool {
    false
}

impl Dtype {
    /// The bits of a float's fraction, or `None` for an integer.
    pub const fn fraction_bits(self) -> Option<u32> {
        match self {
            Self::F16 => Some(10),
            Self::Bf16 => Some(7),
            Self::F32 => Some(23),
            Self::F64 => Some(52),
            _ => None,
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// `with_dtype!(dtype, T => expression)` evaluates the expression with `T` as that type.
#[doc(hidden)]
#[macro_export]
macro_rules! with_dtype {
    ($dtype:expr, $t:ident => $body:expr) => {
        $crate::with_dtype!(@match $dtype, $t, $body,
            F16 $crate::element::f16, Bf16 $crate::element::bf16, F32 f32, F64 f64,
            I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64)
    };
    (@match $dtype:expr, $t:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $dtype {
            $($crate::element::Dtype::$variant => {
                type $t = $type;
                $body
            })*
        }
    };
}
