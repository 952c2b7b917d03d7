//! How a kernel's typed arguments become the untyped list that the driver takes, and back.

use crate::array::{Input, Output};
use core::mem::size_of;

/// One argument, with its type erased.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// Where its bytes are.
    pub value: *const u8,
    /// How many bytes it has.
    pub size: usize,
    /// The memory that it refers to, if it is an array.
    pub extent: Option<Extent>,
}

/// The memory of an [`Input`] or an [`Output`].
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The address of the first element.
    pub start: usize,
    /// The number of elements.
    pub len: usize,
    /// Bytes in an element.
    pub element_size: usize,
    /// Whether the kernel may write it.
    pub is_output: bool,
}

/// One argument of a kernel, or a tuple or an array of them, which stand for their members in turn.
///
/// # Safety
/// Each argument has the same layout on the host and on the GPU, and is aligned to at most 8 bytes.
/// [`read`](Self::read) takes the arguments that [`for_each`](Self::for_each) gives, in that order.
pub unsafe trait Arguments: Copy {
    /// How many arguments these are.
    const COUNT: usize = 1;

    /// Their sizes, a byte each, with the last argument's lowest.
    const SIZES: u128 = size_of::<Self>() as u128;

    /// Shows each argument to `visit`.
    #[inline]
    fn for_each(&self, visit: &mut impl FnMut(Argument)) {
        visit(erase(self, None));
    }

    /// Puts the arguments together again.
    ///
    /// # Safety
    /// Each call of `next` gives the bytes of the next argument.
    unsafe fn read(next: &mut dyn FnMut() -> *const u8) -> Self {
        // SAFETY: the caller guarantees that these bytes are a `Self`.
        unsafe { next().cast::<Self>().read_unaligned() }
    }
}

/// What a kernel may declare as one parameter: a number or an array.
///
/// # Safety
/// It is one argument, as it is in the PTX. A tuple would be several on the host, and one there.
#[cfg_attr(
    not(target_os = "cuda"),
    diagnostic::on_unimplemented(
        message = "a kernel cannot take `{Self}`",
        note = "a parameter is an integer, an f32 or an f64, or in `kernel!` an `Input` or an `Output`"
    )
)]
pub unsafe trait Parameter: Arguments {}

/// Compiles only for a [`Parameter`].
#[inline(always)]
pub fn require_parameter<P: Parameter>() {}

/// Joins the `SIZES` of members, each of which comes with its `COUNT`.
const fn sizes_of(members: &[(u128, usize)]) -> u128 {
    match members {
        [] => 0,
        [rest @ .., (sizes, count)] => sizes_of(rest).wrapping_shl(8 * *count as u32) | *sizes,
    }
}

fn erase<T>(value: &T, extent: Option<Extent>) -> Argument {
    Argument { value: (value as *const T).cast(), size: size_of::<T>(), extent }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        // SAFETY: a number is laid out alike on both sides, which are 64-bit and little-endian.
        unsafe impl Arguments for $number {}
        // SAFETY: it is one argument.
        unsafe impl Parameter for $number {}
    )*};
}

numbers!(f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

macro_rules! arrays {
    ($($array:ident: $is_output:literal),*) => {$(
        // SAFETY: it is one argument.
        unsafe impl<T: Copy> Parameter for $array<T> {}
        // SAFETY: it is a `repr(C)` pair of an address and a length.
        unsafe impl<T: Copy> Arguments for $array<T> {
            #[inline]
            fn for_each(&self, visit: &mut impl FnMut(Argument)) {
                let (start, len) = (self.start() as usize, self.len());
                let extent = Extent { start, len, element_size: size_of::<T>(), is_output: $is_output };
                visit(erase(self, Some(extent)));
            }
        }
    )*};
}

arrays!(Input: false, Output: true);

// SAFETY: both methods go through the members from first to last.
unsafe impl<A: Arguments, const N: usize> Arguments for [A; N] {
    const COUNT: usize = N * A::COUNT;
    const SIZES: u128 = sizes_of(&[(A::SIZES, A::COUNT); N]);

    #[inline]
    fn for_each(&self, visit: &mut impl FnMut(Argument)) {
        self.iter().for_each(|member| member.for_each(visit));
    }

    unsafe fn read(next: &mut dyn FnMut() -> *const u8) -> Self {
        // SAFETY: the caller guarantees that `next` gives each member's arguments in turn.
        core::array::from_fn(|_| unsafe { A::read(next) })
    }
}

macro_rules! tuples {
    ($($member:ident)*) => {
        // SAFETY: both methods go through the members from first to last.
        #[allow(non_snake_case, unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($member: Arguments),*> Arguments for ($($member,)*) {
            const COUNT: usize = 0 $(+ $member::COUNT)*;
            const SIZES: u128 = sizes_of(&[$(($member::SIZES, $member::COUNT)),*]);

            #[inline]
            fn for_each(&self, visit: &mut impl FnMut(Argument)) {
                let ($($member,)*) = self;
                $($member.for_each(visit);)*
            }

            unsafe fn read(next: &mut dyn FnMut() -> *const u8) -> Self {
                // SAFETY: the caller guarantees that `next` gives each member's arguments in turn.
                unsafe { ($($member::read(next),)*) }
            }
        }
        tuples!(@shorter $($member)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A B C D E F G H I J K L);
