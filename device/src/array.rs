//! Arrays as a kernel sees them.
//!
//! They are not slices, because every thread holds the same output, and because an output may be
//! one of the inputs.

/// An array that a kernel reads.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Input<T> {
    start: *const T,
    len: usize,
}

/// An array that a kernel writes, and may read.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Output<T> {
    start: *mut T,
    len: usize,
}

macro_rules! array {
    ($array:ident, $pointer:ty) => {
        impl<T: Copy> $array<T> {
            #[doc(hidden)]
            /// The `len` elements from `start` on.
            ///
            /// # Safety
            /// They are valid wherever and whenever a kernel is given this array.
            #[inline(always)]
            pub unsafe fn new(start: $pointer, len: usize) -> Self {
                Self { start, len }
            }

            /// The address of the first element.
            #[inline(always)]
            pub fn start(self) -> $pointer {
                self.start
            }

            /// The number of elements.
            #[inline(always)]
            pub fn len(self) -> usize {
                self.len
            }

            /// Whether there are no elements.
            #[inline(always)]
            pub fn is_empty(self) -> bool {
                self.len == 0
            }

            #[inline(always)]
            #[track_caller]
            fn place_of(self, index: usize) -> $pointer {
                require_within(index, self.len);
                self.start.wrapping_add(index)
            }
        }
    };
}

#[inline(always)]
#[track_caller]
pub(crate) fn require_within(index: usize, len: usize) {
    #[cfg(target_os = "cuda")]
    assert!(index < len);
    #[cfg(not(target_os = "cuda"))]
    if index >= len {
        crate::cpu::block::fail_outside_array(index, len);
    }
}

array!(Input, *const T);
array!(Output, *mut T);

impl<T: Copy> Input<T> {
    /// Reads an element. An index outside the array makes the launch fail.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, index: usize) -> T {
        // SAFETY: the place is within the array, which `new` was told is valid.
        unsafe { *self.place_of(index) }
    }
}

impl<T: Copy> Output<T> {
    /// Reads an element. An index outside the array makes the launch fail.
    ///
    /// # Safety
    /// No other thread writes this element meanwhile.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get(self, index: usize) -> T {
        // SAFETY: the place is within the array, and the caller rules out a race.
        unsafe { *self.place_of(index) }
    }

    /// Writes an element. An index outside the array makes the launch fail.
    ///
    /// # Safety
    /// No other thread reads or writes this element meanwhile.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn set(self, index: usize, value: T) {
        // SAFETY: the place is within the array, and the caller rules out a race.
        unsafe { *self.place_of(index) = value }
    }
}

macro_rules! counters {
    ($($counter:ident: $register:ident),*) => {$(
        impl Output<$counter> {
            /// Adds to an element in one indivisible step, and returns what it held: CUDA C++'s
            /// `atomicAdd`. The sum wraps. An index outside the array makes the launch fail.
            ///
            /// # Safety
            /// Meanwhile, other threads use this element through `fetch_add` alone.
            #[inline(always)]
            #[track_caller]
            pub unsafe fn fetch_add(self, index: usize, amount: $counter) -> $counter {
                let place = self.place_of(index);
                let before: $counter;
                // SAFETY: the place is within the array. On a GPU the add is atomic, and the CPU runs one
                // thread at a time.
                unsafe {
                    #[cfg(target_os = "cuda")]
                    core::arch::asm!(
                        concat!("atom.add.", stringify!($counter), " {}, [{}], {};"),
                        out($register) before, in(reg64) place, in($register) amount,
                    );
                    #[cfg(not(target_os = "cuda"))]
                    {
                        before = place.replace((*place).wrapping_add(amount));
                    }
                }
                before
            }
        }
    )*};
}

counters!(u32: reg32, u64: reg64);
