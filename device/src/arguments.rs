//! How a kernel's typed arguments become the untyped list that the driver takes, and back.

use crate::array::{Input, Output};
use crate::layout::{Layout, Layouts};
use crate::plain::{for_each_tuple, Plain, MOST_BYTES};
use core::mem::size_of;

/// One argument, with its type erased.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// Where its bytes are, during the visit. On the host, all of them can be read.
    pub value: *const u8,
    /// How many bytes it has.
    pub size: usize,
    /// The memory that it refers to, if it is an array.
    pub extent: Option<Extent>,
    /// How many elements it gives a function, if it is a range or an array that is not whole.
    pub elements: Option<usize>,
}

impl Argument {
    #[inline]
    pub(crate) fn of<T>(value: &T) -> Self {
        Self {
            value: (value as *const T).cast(),
            size: size_of::<T>(),
            extent: None,
            elements: None,
        }
    }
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
    /// Whether it is a [`Whole`](crate::tile::Whole), which has a length of its own.
    pub is_whole: bool,
}

/// One argument of a kernel, or a tuple of them, which stand for their members in turn.
///
/// # Safety
/// Each argument has the same layout on the host and on the GPU. All the methods go through the arguments
/// in one order.
pub unsafe trait Arguments: Copy {
    /// How many arguments these are.
    const COUNT: usize = 1;

    /// Their sizes, a byte each, with the last argument's lowest.
    const SIZES: u128 = size_within_limit::<Self>() as u128;

    /// Of each one's type, or of its elements.
    const LAYOUTS: Layouts = Layouts::of(Layout::of::<Self>());

    /// Shows each argument to `visit`.
    #[inline]
    fn for_each(&self, visit: &mut impl FnMut(Argument)) {
        visit(Argument::of(self));
    }

    /// The same arguments, with each array at the address and of the length that `place` gives it.
    ///
    /// # Safety
    /// Those elements are valid wherever and whenever a kernel is given the result.
    #[inline]
    unsafe fn map_arrays(self, _place: &mut impl FnMut(Extent) -> (usize, usize)) -> Self {
        self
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

/// What a kernel may declare as one parameter: a [`Plain`] value or an array.
///
/// # Safety
/// It is one argument, as it is in the PTX. A tuple would be several on the host, and one there.
#[cfg_attr(
    not(target_os = "cuda"),
    diagnostic::on_unimplemented(
        message = "a kernel cannot take `{Self}`",
        note = "a parameter is a number, a `bool` or a struct with `#[derive(Plain)]`, or in `kernel!` an `Input` or an `Output`"
    )
)]
pub unsafe trait Parameter: Arguments {}

/// Compiles only for a [`Parameter`].
#[inline(always)]
pub fn require_parameter<P: Parameter>() {}

/// NVIDIA's compiler knows by itself that a launch's arrays are in global memory. LLVM must be told.
///
/// # Safety
/// The host has passed this argument.
#[cfg(target_os = "cuda")]
#[inline(always)]
pub unsafe fn note_array(argument: &impl Arguments) {
    argument.for_each(&mut |argument| {
        if argument.extent.is_some() {
            // SAFETY: an array begins with its address, and the host has none in any other memory.
            unsafe { crate::compiler::space::assume_global(*argument.value.cast()) }
        }
    });
}

/// The type's size. It does not compile for one that no kernel can take.
pub const fn size_within_limit<T>() -> usize {
    assert!(
        matches!(size_of::<T>(), 1..=MOST_BYTES),
        "an element or a parameter must have 1 to 248 bytes"
    );
    size_of::<T>()
}

/// Joins the `SIZES` of members, each of which comes with its `COUNT`.
const fn sizes_of(members: &[(u128, usize)]) -> u128 {
    match members {
        [] => 0,
        [rest @ .., (sizes, count)] => sizes_of(rest).wrapping_shl(8 * *count as u32) | *sizes,
    }
}

// SAFETY: `Plain` guarantees the layout.
unsafe impl<T: Plain> Arguments for T {
    const LAYOUTS: Layouts = Layouts::of(T::VECADD_LAYOUT);

    #[cfg(not(target_os = "cuda"))]
    #[inline]
    fn for_each(&self, visit: &mut impl FnMut(Argument)) {
        crate::plain::with_bytes(self, |bytes| {
            visit(Argument { value: bytes.as_ptr(), ..Argument::of(self) })
        });
    }
}
// SAFETY: it is one argument.
unsafe impl<T: Plain> Parameter for T {}

macro_rules! arrays {
    ($($array:ident: $is_output:literal),*) => {$(
        impl<T: Copy> $array<T> {
            #[inline]
            fn extent(self) -> Extent {
                let (start, len) = (self.address() as usize, self.len());
                Extent { start, len, element_size: size_of::<T>(), is_output: $is_output, is_whole: false }
            }
        }

        // SAFETY: it is one argument.
        unsafe impl<T: Plain> Parameter for $array<T> {}
        // SAFETY: it is a `repr(C)` pair of an address and a length.
        unsafe impl<T: Plain> Arguments for $array<T> {
            const LAYOUTS: Layouts = T::LAYOUTS;

            #[inline]
            fn for_each(&self, visit: &mut impl FnMut(Argument)) {
                visit(Argument { extent: Some(self.extent()), elements: Some(self.len()), ..Argument::of(self) });
            }

            #[inline]
            unsafe fn map_arrays(self, place: &mut impl FnMut(Extent) -> (usize, usize)) -> Self {
                let (start, len) = place(self.extent());
                // SAFETY: the caller guarantees these elements.
                unsafe { Self::new(start as _, len) }
            }
        }
    )*};
}

arrays!(Input: false, Output: true);

macro_rules! tuple {
    ($($member:ident $place:tt)*) => {
        // SAFETY: each method goes through the members from first to last.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($member: Arguments),*> Arguments for ($($member,)*) {
            const COUNT: usize = 0 $(+ $member::COUNT)*;
            const SIZES: u128 = sizes_of(&[$(($member::SIZES, $member::COUNT)),*]);
            const LAYOUTS: Layouts = Layouts::NONE $(.then($member::LAYOUTS))*;

            #[inline]
            fn for_each(&self, visit: &mut impl FnMut(Argument)) {
                $(self.$place.for_each(visit);)*
            }

            #[inline]
            unsafe fn map_arrays(self, place: &mut impl FnMut(Extent) -> (usize, usize)) -> Self {
                // SAFETY: the caller guarantees what `place` gives.
                unsafe { ($(self.$place.map_arrays(place),)*) }
            }

            unsafe fn read(next: &mut dyn FnMut() -> *const u8) -> Self {
                // SAFETY: the caller guarantees that `next` gives each member's arguments in turn.
                unsafe { ($($member::read(next),)*) }
            }
        }
    };
}

for_each_tuple!(tuple);
