//! Arrays as a kernel sees them.
//!
//! They are not slices, because every thread holds the same output, and because an output may be
//! one of the inputs.
//!
//! They have no lifetime, so a kernel could keep one. On the CPU, a general kernel is therefore given a
//! ticket in place of each address, which is good only during its launch.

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
            #[track_caller]
            pub fn start(self) -> $pointer {
                #[cfg(target_os = "cuda")]
                return self.start;
                #[cfg(not(target_os = "cuda"))]
                return crate::cpu::block::redeem(self.start as usize) as $pointer;
            }

            /// As `start`, for an array that no general kernel has been given.
            #[doc(hidden)]
            #[inline(always)]
            pub fn address(self) -> $pointer {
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
            pub(crate) fn place_of(self, index: usize) -> $pointer {
                require_within(index, self.len);
                self.start().wrapping_add(index)
            }

            /// As [`get`](Self::get), where a GPU does not check the index. The CPU still does.
            ///
            /// # Safety
            /// The index is within the array, and no other thread writes this element meanwhile.
            #[inline(always)]
            #[track_caller]
            pub unsafe fn get_unchecked(self, index: usize) -> T {
                require_within_on_cpu(index, self.len);
                // SAFETY: the caller guarantees the index, and rules out a race.
                unsafe { *self.start().add(index) }
            }
        }
    };
}

#[inline(always)]
#[track_caller]
pub(crate) fn require_within(index: usize, len: usize) {
    #[cfg(target_os = "cuda")]
    assert!(index < len);
    require_within_on_cpu(index, len);
}

#[inline(always)]
#[track_caller]
pub(crate) fn require_within_on_cpu(_index: usize, _len: usize) {
    #[cfg(not(target_os = "cuda"))]
    if _index >= _len {
        crate::cpu::block::fail(format_args!(
            "used index {_index}, which is outside an array of {_len}"
        ));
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

    /// As [`set`](Self::set), where a GPU does not check the index. The CPU still does.
    ///
    /// # Safety
    /// As for `set`, and the index is within the array.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn set_unchecked(self, index: usize, value: T) {
        require_within_on_cpu(index, self.len);
        // SAFETY: the caller guarantees the index, and rules out a race.
        unsafe { *self.start().add(index) = value }
    }
}
