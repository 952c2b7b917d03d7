//! What each kind of parameter gives a function, and how what the function writes is stored.

use super::row::{lanes_for, Lanes, Row, Words};
use crate::arguments::{size_within_limit, Arguments};
use crate::array::{Input, Output};
use crate::plain::{for_each_tuple, unrolled, zero, Numbers, Plain};
use core::marker::PhantomData;
use core::mem::size_of;

/// What the function is given for one element.
pub type Items<O> = <O as Operand>::Items;

/// What a thread holds of the operands for one row.
pub type Rows<O> = <O as Operand>::Rows;

/// One argument of a function, or a tuple of them.
///
/// The `unsafe` methods need valid arrays that have the elements in question, which no other thread writes. What they
/// give is good only while that lasts. `L` is `Single`, or is made for operands that include these.
pub trait Operand: Arguments {
    /// The most elements that a thread should move at once.
    const LANES: usize = 16;
    /// Of one element of each array that moves in rows.
    const BYTES: usize = 0;

    type Items;
    /// What a thread holds of them for one row.
    type Rows;
    /// The same, where no array is written.
    type ReadOnly: Operand<Items = Self::Items>;

    #[inline(always)]
    fn is_aligned<L: Lanes>(self, _first: usize) -> bool {
        true
    }

    /// Whether every whole array has an element of this index.
    #[inline(always)]
    fn is_in_each_whole(self, _index: usize) -> bool {
        true
    }

    /// Shows the address and the size of this element, in each array that moves in rows.
    #[inline(always)]
    fn each_array(self, _index: usize, _visit: &mut impl FnMut(*const u8, usize)) {}

    /// # Safety
    /// See the trait.
    unsafe fn load<L: Lanes>(self, first: usize) -> Self::Rows;

    /// As `load`, at any alignment. Only the first `present` lanes are read, and the others are zeros.
    ///
    /// # Safety
    /// See the trait.
    #[inline(always)]
    unsafe fn load_some<L: Lanes>(self, first: usize, _present: i32) -> Self::Rows {
        // SAFETY: only what is the same for all elements has this method, and so nothing is read.
        unsafe { self.load::<L>(first) }
    }

    /// # Safety
    /// The lane has been loaded.
    unsafe fn in_lane(rows: &Self::Rows, lane: usize) -> Self::Items;

    /// # Safety
    /// See the trait.
    unsafe fn at(self, index: usize) -> Self::Items;
}

/// As many lanes as suit all of the operands `O`.
pub struct Packed<O, const IS_HELD: bool = false>(PhantomData<O>);

impl<O: Operand, const IS_HELD: bool> Lanes for Packed<O, IS_HELD> {
    const COUNT: usize = O::LANES;
    const IS_PACKED: bool = true;
    const IS_HELD: bool = IS_HELD;
}

/// As many, at any alignment, in as few loads.
pub struct Shifted<O>(PhantomData<O>);

impl<O: Operand> Lanes for Shifted<O> {
    const COUNT: usize = O::LANES;
    const IS_SHIFTED: bool = true;
}

/// As many, at any alignment, each moved by itself.
pub struct Unaligned<O, const STEP: usize>(PhantomData<O>);

impl<O: Operand, const STEP: usize> Lanes for Unaligned<O, STEP> {
    const COUNT: usize = O::LANES;
    const STEP: usize = STEP;
}

/// An array that is written, or a tuple of them. No other thread may read the elements in question either.
pub trait Sink: Operand<Items = <Self as Sink>::Values> {
    /// Of the largest element.
    const WIDEST: usize;

    /// Its items, which are no more than numbers.
    type Values: Numbers + Send;

    fn zeros() -> Self::Values;

    fn blank() -> Self::Rows;

    /// Shows where this element is in each array, where that array's row is, and the element's size.
    fn each_row(
        self,
        index: usize,
        rows: &Self::Rows,
        visit: &mut impl FnMut(*mut u8, *const u8, usize),
    );

    /// # Safety
    /// Each row has room for the lane.
    unsafe fn set_lane(rows: &mut Self::Rows, lane: usize, items: Self::Items);

    /// # Safety
    /// See the trait.
    unsafe fn store<L: Lanes>(self, first: usize, rows: &Self::Rows);

    /// # Safety
    /// See the trait.
    unsafe fn write(self, index: usize, items: Self::Items);
}

macro_rules! arrays {
    ($($array:ident)*) => {$(
        impl<T: Plain> Operand for $array<T> {
            const LANES: usize = lanes_for(size_within_limit::<T>());
            const BYTES: usize = size_of::<T>();
            type Items = T;
            type Rows = Row<T>;
            type ReadOnly = Input<T>;

            #[inline(always)]
            fn is_aligned<L: Lanes>(self, first: usize) -> bool {
                self.address().wrapping_add(first) as usize % Words::<T, L>::SIZE == 0
            }

            #[inline(always)]
            fn each_array(self, index: usize, visit: &mut impl FnMut(*const u8, usize)) {
                visit(self.address().wrapping_add(index) as *const u8, size_of::<T>());
            }

            #[inline(always)]
            unsafe fn load<L: Lanes>(self, first: usize) -> Row<T> {
                // SAFETY: the caller guarantees the elements, and their alignment.
                unsafe { Row::load::<L>(self.address().add(first)) }
            }

            #[inline(always)]
            unsafe fn load_some<L: Lanes>(self, first: usize, present: i32) -> Row<T> {
                let mut row = Row::zeros();
                // SAFETY: the caller guarantees the elements that are present, and the row has room for the lanes.
                unsafe {
                    unrolled!(lane in L::COUNT => row.set(lane, if (lane as i32) < present { self.at(first + lane) } else { zero() }));
                }
                row
            }

            #[inline(always)]
            unsafe fn in_lane(row: &Row<T>, lane: usize) -> T {
                // SAFETY: the caller guarantees the lane.
                unsafe { row.get(lane) }
            }

            #[inline(always)]
            unsafe fn at(self, index: usize) -> T {
                // SAFETY: the caller guarantees the element.
                unsafe { *self.address().add(index) }
            }
        }
    )*};
}

arrays!(Input Output);

impl<T: Plain> Sink for Output<T> {
    const WIDEST: usize = size_of::<T>();
    type Values = T;

    #[inline(always)]
    fn zeros() -> T {
        zero()
    }

    #[inline(always)]
    fn each_row(
        self,
        index: usize,
        row: &Row<T>,
        visit: &mut impl FnMut(*mut u8, *const u8, usize),
    ) {
        visit(
            self.address().wrapping_add(index).cast(),
            (row as *const Row<T>).cast(),
            size_of::<T>(),
        );
    }

    #[inline(always)]
    fn blank() -> Row<T> {
        Row::zeros()
    }

    #[inline(always)]
    unsafe fn set_lane(row: &mut Row<T>, lane: usize, value: T) {
        // SAFETY: the caller guarantees the lane.
        unsafe { row.set(lane, value) }
    }

    #[inline(always)]
    unsafe fn store<L: Lanes>(self, first: usize, row: &Row<T>) {
        // SAFETY: the caller guarantees the elements, and their alignment.
        unsafe { row.store::<L>(self.address().add(first)) }
    }

    #[inline(always)]
    unsafe fn write(self, index: usize, value: T) {
        // SAFETY: the caller guarantees the element.
        unsafe { *self.address().add(index) = value }
    }
}

const fn least(a: usize, b: usize) -> usize {
    [a, b][(b < a) as usize]
}

const fn greatest(a: usize, b: usize) -> usize {
    a + b - least(a, b)
}

macro_rules! tuple {
    ($($member:ident $place:tt)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, clippy::let_and_return)]
        impl<$($member: Operand),*> Operand for ($($member,)*) {
            const LANES: usize = { let lanes = 16; $(let lanes = least(lanes, $member::LANES);)* lanes };
            const BYTES: usize = 0 $(+ $member::BYTES)*;
            type Items = ($($member::Items,)*);
            type Rows = ($($member::Rows,)*);
            type ReadOnly = ($($member::ReadOnly,)*);

            #[inline(always)]
            fn is_aligned<N: Lanes>(self, first: usize) -> bool {
                true $(&& self.$place.is_aligned::<N>(first))*
            }

            #[inline(always)]
            fn is_in_each_whole(self, index: usize) -> bool {
                true $(&& self.$place.is_in_each_whole(index))*
            }

            #[inline(always)]
            fn each_array(self, index: usize, visit: &mut impl FnMut(*const u8, usize)) {
                $(self.$place.each_array(index, visit);)*
            }

            #[inline(always)]
            unsafe fn load<N: Lanes>(self, first: usize) -> Self::Rows {
                // SAFETY: the caller guarantees each member's conditions.
                unsafe { ($(self.$place.load::<N>(first),)*) }
            }

            #[inline(always)]
            unsafe fn load_some<N: Lanes>(self, first: usize, present: i32) -> Self::Rows {
                // SAFETY: the caller guarantees each member's conditions.
                unsafe { ($(self.$place.load_some::<N>(first, present),)*) }
            }

            #[inline(always)]
            unsafe fn in_lane(rows: &Self::Rows, lane: usize) -> Self::Items {
                // SAFETY: the caller guarantees each member's conditions.
                unsafe { ($($member::in_lane(&rows.$place, lane),)*) }
            }

            #[inline(always)]
            unsafe fn at(self, index: usize) -> Self::Items {
                // SAFETY: the caller guarantees each member's conditions.
                unsafe { ($(self.$place.at(index),)*) }
            }
        }

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, clippy::let_and_return)]
        impl<$($member: Sink),*> Sink for ($($member,)*) {
            const WIDEST: usize = { let size = 1; $(let size = greatest(size, $member::WIDEST);)* size };
            type Values = ($($member::Values,)*);

            #[inline(always)]
            fn zeros() -> Self::Values {
                ($($member::zeros(),)*)
            }

            #[inline(always)]
            fn each_row(self, index: usize, rows: &Self::Rows, visit: &mut impl FnMut(*mut u8, *const u8, usize)) {
                $(self.$place.each_row(index, &rows.$place, visit);)*
            }

            #[inline(always)]
            fn blank() -> Self::Rows {
                ($($member::blank(),)*)
            }

            #[inline(always)]
            unsafe fn set_lane(rows: &mut Self::Rows, lane: usize, items: Self::Items) {
                // SAFETY: the caller guarantees each member's conditions.
                unsafe { $($member::set_lane(&mut rows.$place, lane, items.$place);)* }
            }

            #[inline(always)]
            unsafe fn store<N: Lanes>(self, first: usize, rows: &Self::Rows) {
                // SAFETY: the caller guarantees each member's conditions.
                unsafe { $(self.$place.store::<N>(first, &rows.$place);)* }
            }

            #[inline(always)]
            unsafe fn write(self, index: usize, items: Self::Items) {
                // SAFETY: the caller guarantees each member's conditions.
                unsafe { $(self.$place.write(index, items.$place);)* }
            }
        }
    };
}

for_each_tuple!(tuple);
