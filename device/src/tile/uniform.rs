//! The parameters that are the same for all elements: scalars, whole arrays and ranges.

use super::operand::Operand;
use super::row::Lanes;
use crate::arguments::{Argument, Arguments, Extent};
use crate::array::Input;
use crate::layout::Layouts;
use crate::plain::Plain;
use core::mem::{align_of, size_of};

/// An array that a function may read anywhere.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Whole<T>(Input<T>);

impl<T: Copy> Whole<T> {
    #[inline]
    pub fn of(array: Input<T>) -> Self {
        // A device array of no bytes has no address, and a slice must.
        let start =
            if array.len() * size_of::<T>() == 0 { align_of::<T>() as _ } else { array.address() };
        // SAFETY: it is the same memory, or none.
        Self(unsafe { Input::new(start, array.len()) })
    }
}

/// A [`Whole`] while it is valid. Only the `unsafe` methods make one.
pub struct Lent<T>(Input<T>);

impl<T: Plain> Lent<T> {
    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: whoever made this guarantees that the array is valid, and that nothing writes it.
        unsafe { core::slice::from_raw_parts(self.0.address(), self.0.len()) }
    }
}

// SAFETY: it is laid out as an `Input`, and is one argument.
unsafe impl<T: Plain> Arguments for Whole<T> {
    const LAYOUTS: Layouts = T::LAYOUTS;

    #[inline]
    fn for_each(&self, visit: &mut impl FnMut(Argument)) {
        self.0.for_each(&mut |argument| {
            visit(Argument {
                extent: argument.extent.map(|extent| Extent { is_whole: true, ..extent }),
                elements: None,
                ..argument
            })
        });
    }

    #[inline]
    unsafe fn map_arrays(self, place: &mut impl FnMut(Extent) -> (usize, usize)) -> Self {
        // SAFETY: the caller guarantees what `place` gives.
        Self::of(unsafe {
            self.0.map_arrays(&mut |extent| place(Extent { is_whole: true, ..extent }))
        })
    }
}

/// What is passed for a `#[range]`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Indices {
    pub start: usize,
    pub len: usize,
}

// SAFETY: it is a `repr(C)` pair of integers.
unsafe impl Arguments for Indices {
    #[inline]
    fn for_each(&self, visit: &mut impl FnMut(Argument)) {
        visit(Argument { elements: Some(self.len), ..Argument::of(self) });
    }
}

macro_rules! same_for_all_elements {
    ($([$($generic:ident)?] $operand:ty: $items:ty = $lend:expr $(, $more:item)?;)*) => {$(
        impl<$($generic: Plain)?> Operand for $operand {
            type Items = $items;
            type Rows = Self;
            type ReadOnly = Self;

            $($more)?

            #[inline(always)]
            unsafe fn load<L: Lanes>(self, _: usize) -> Self {
                self
            }

            #[inline(always)]
            unsafe fn in_lane(&own: &Self, _: usize) -> $items {
                $lend(own)
            }

            #[inline(always)]
            unsafe fn at(self, _: usize) -> $items {
                $lend(self)
            }
        }
    )*};
}

same_for_all_elements! {
    [T] T: T = core::convert::identity;
    [T] Whole<T>: Lent<T> = |Whole(array)| Lent(array),
        #[inline(always)]
        fn is_in_each_whole(self, index: usize) -> bool {
            index < self.0.len()
        };
    [] Indices: usize = |Indices { start, .. }| start;
}
