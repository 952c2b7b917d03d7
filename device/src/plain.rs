//! The types that can pass between the host and a GPU, and a walk through the numbers in one.

use crate::half::{bf16, f16};
use crate::layout::Layout;
use core::mem::size_of;

/// A type that arrays can hold and kernels can take: a number, a `bool`, an array of such types, or a
/// `#[repr(C)]` struct of them that has `#[derive(Plain)]`.
///
/// An element or a parameter has at most 248 bytes. A struct may have padding, which is ignored.
///
/// ```
/// use vecadd_device::prelude::*;
///
/// #[derive(Clone, Copy, Debug, Plain)]
/// #[repr(C)]
/// pub struct Particle {
///     pub place: [f32; 3],
///     pub is_fixed: bool,
/// }
/// ```
///
/// # Safety
/// Only the derive may implement it, and its items change without notice. The hidden constant describes
/// its layout, and zeros are a value of it.
#[cfg_attr(
    not(target_os = "cuda"),
    diagnostic::on_unimplemented(
        message = "`{Self}` cannot pass between the host and a GPU",
        note = "numbers of up to 64 bits, `bool`s and arrays can, and so can a `#[repr(C)]` struct with `#[derive(Plain)]`"
    )
)]
// Every user's `T: Element` brings the items' names into scope, where plain ones could clash.
pub unsafe trait Plain: Numbers + Send + Sync + 'static {
    #[doc(hidden)]
    const VECADD_LAYOUT: Layout;
}

/// Of an element or a parameter. An argument's size is recorded in one byte.
pub const MOST_BYTES: usize = 248;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float { fraction_bits: u32 },
}

impl Kind {
    /// With its size, this tells one type of number from every other.
    const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Unsigned => "u",
            Self::Signed => "i",
            Self::Float { fraction_bits: 7 } => "bf",
            Self::Float { .. } => "f",
        }
    }
}

/// The type of one number.
#[derive(Clone, Copy)]
pub struct Number {
    pub kind: Kind,
    pub size: usize,
}

/// Is given a number's bits in two values, widened with zeros, and returns its new bits in the first.
pub trait Visit: FnMut(Number, u64, u64) -> u64 {}

impl<F: FnMut(Number, u64, u64) -> u64> Visit for F {}

/// A [`Plain`] value, or a tuple of them.
#[cfg_attr(
    not(target_os = "cuda"),
    diagnostic::on_unimplemented(
        message = "`{Self}` is not a number, a `Plain` struct, or a tuple of those"
    )
)]
pub trait Numbers: Copy {
    /// Visits each number in turn. It touches no padding.
    fn vecadd_zip(&mut self, other: &Self, visit: &mut impl Visit);
}

/// For the derive.
#[inline(always)]
pub fn zip_plain<T: Plain>(field: &mut T, other: &T, visit: &mut impl Visit) {
    field.vecadd_zip(other, visit);
}

/// The value with `change` made to the bits of each number.
#[inline(always)]
pub fn map_numbers<T: Numbers>(value: T, mut change: impl FnMut(Number, u64) -> u64) -> T {
    let mut changed = value;
    changed.vecadd_zip(&value, &mut |number, _, bits| change(number, bits));
    changed
}

/// The same for 32 bits at a time. A smaller number has a word to itself.
#[inline(always)]
pub fn map_words<T: Numbers>(value: T, mut change: impl FnMut(u32) -> u32) -> T {
    map_numbers(
        value,
        #[inline(always)]
        |number, bits| {
            u64::from(change(bits as u32))
                | if number.size == 8 { u64::from(change((bits >> 32) as u32)) << 32 } else { 0 }
        },
    )
}

/// How many words [`map_words`] takes the value as.
#[inline(always)]
pub fn count_words(value: impl Numbers) -> usize {
    let mut count = 0;
    map_words(value, |word| {
        count += 1;
        word
    });
    count
}

#[inline(always)]
pub fn zero<T: Plain>() -> T {
    // SAFETY: `Plain` guarantees that zeros are a value.
    unsafe { core::mem::zeroed() }
}

/// Lends the value's bytes, with zeros for its padding.
#[inline(always)]
pub fn with_bytes<T: Plain, R>(value: &T, read: impl FnOnce(&[u8]) -> R) -> R {
    let mut copy = core::mem::MaybeUninit::<T>::zeroed();
    // SAFETY: zeros are a value. It is set number by number, so that its padding stays zero and can be read.
    read(unsafe {
        copy.assume_init_mut().vecadd_zip(value, &mut |_, _, new| new);
        core::slice::from_raw_parts(copy.as_ptr().cast(), size_of::<T>())
    })
}

/// `for $n in 0..$count`, for a constant count. On a GPU the first 16 turns are spelt out: NVIDIA's compiler
/// may keep a loop, and then what the loop indexes cannot be in registers.
macro_rules! unrolled {
    ($n:ident in $count:expr => $body:expr) => {{
        #[cfg(target_os = "cuda")]
        unrolled!(@spelt $n, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        for $n in if cfg!(target_os = "cuda") { 16 } else { 0 }..$count {
            $body;
        }
    }};
    (@spelt $n:ident, $count:expr, $body:expr, $($turn:literal)*) => {$(
        if $turn < $count {
            let $n: usize = $turn;
            $body;
        }
    )*};
}
pub(crate) use unrolled;

macro_rules! numbers {
    ($($number:ty: $kind:expr, $bits:ty;)*) => {$(
        impl Numbers for $number {
            #[inline(always)]
            fn vecadd_zip(&mut self, other: &Self, visit: &mut impl Visit) {
                let (own, other) = (self as *mut Self as *mut $bits, other as *const Self as *const $bits);
                // SAFETY: the two types have one size and alignment, and any bits are a value of both.
                unsafe { *own = visit(Number { kind: $kind, size: size_of::<Self>() }, *own as u64, *other as u64) as $bits }
            }
        }

        // SAFETY: both sides are 64-bit and little-endian, and align a number to its size.
        unsafe impl Plain for $number {
            const VECADD_LAYOUT: Layout = Layout::of::<Self>().named($kind.name());
        }
    )*};
    ($kind:expr => $($number:ty: $bits:ty),*) => { numbers!($($number: $kind, $bits;)*); };
}

numbers!(Kind::Unsigned => u8: u8, u16: u16, u32: u32, u64: u64, usize: u64);
numbers!(Kind::Signed => i8: u8, i16: u16, i32: u32, i64: u64, isize: u64);
numbers!(Kind::Float { fraction_bits: 23 } => f32: u32);
numbers!(Kind::Float { fraction_bits: 52 } => f64: u64);
numbers!(Kind::Float { fraction_bits: 10 } => f16: u16);
numbers!(Kind::Float { fraction_bits: 7 } => bf16: u16);

impl Numbers for bool {
    #[inline(always)]
    fn vecadd_zip(&mut self, other: &Self, visit: &mut impl Visit) {
        *self = visit(Number { kind: Kind::Bool, size: 1 }, *self as u64, *other as u64) != 0;
    }
}

// SAFETY: it is a byte on both sides, and 0 is `false`.
unsafe impl Plain for bool {
    const VECADD_LAYOUT: Layout = Layout::of::<Self>().named(Kind::Bool.name());
}

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    #[inline(always)]
    fn vecadd_zip(&mut self, other: &Self, visit: &mut impl Visit) {
        let (own, other) = (&mut self[..], &other[..]);
        unrolled!(n in N => own[n].vecadd_zip(&other[n], visit));
    }
}

// SAFETY: an array is its elements, with nothing between them.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    const VECADD_LAYOUT: Layout = Layout::of::<Self>().holding(T::VECADD_LAYOUT);
}

/// Calls a macro for each length of tuple up to 12, with each member's name and place.
macro_rules! for_each_tuple {
    ($implement:ident) => {
        for_each_tuple!($implement [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
    };
    ($implement:ident [$($done:tt)*]) => {
        $implement!($($done)*);
    };
    ($implement:ident [$($done:tt)*] $member:ident $place:tt $($rest:tt)*) => {
        $implement!($($done)*);
        for_each_tuple!($implement [$($done)* $member $place] $($rest)*);
    };
}
pub(crate) use for_each_tuple;

macro_rules! tuple {
    ($($member:ident $place:tt)*) => {
        impl<$($member: Numbers),*> Numbers for ($($member,)*) {
            #[inline(always)]
            fn vecadd_zip(&mut self, _other: &Self, _visit: &mut impl Visit) {
                $(self.$place.vecadd_zip(&_other.$place, _visit);)*
            }
        }
    };
}

for_each_tuple!(tuple);
