//! Shared memory: arrays that the threads of one block have in common.

use crate::array::require_within;
#[cfg(not(target_os = "cuda"))]
use crate::cpu::block::use_shared;
use crate::scalar::Scalar;
use core::marker::PhantomData;

/// `shared![f32; 256]` is a [`Shared`] array: CUDA C++'s `__shared__ float tile[256]`.
///
/// The length is a constant. Each use of the macro is one array, which every block has for itself,
/// and which starts out with no values. A block's arrays may take 48 KiB in all. Where the type is a
/// generic parameter or an alias, each element takes 8 bytes.
///
/// ```
/// use vecadd_device::prelude::*;
///
/// kernel! {
///     /// Reverses 64 values. There must be one block of 64 threads.
///     pub unsafe fn reverse(thread: Thread, values: Output<i32>) {
///         let (tile, i) = (shared![i32; 64], thread.index());
///         // SAFETY: each thread writes its own elements, and reads another's only after the barrier.
///         unsafe {
///             tile.set(i, values.get(i));
///             thread.sync_block();
///             values.set(i, tile.get(63 - i));
///         }
///     }
/// }
/// ```
#[macro_export]
macro_rules! shared {
    ($element:ident; $len:expr) => {{
        const VECADD_LEN: usize = $len;
        type Room = $crate::room_for!($element);
        #[cfg(target_os = "cuda")]
        let room = $crate::compiler::shared_array![Room; VECADD_LEN];
        #[cfg(not(target_os = "cuda"))]
        let room = {
            static SITE: u8 = 0;
            ::core::ptr::addr_of!(SITE) as *mut Room
        };
        $crate::Shared::<$element>::declare(room, VECADD_LEN)
    }};
    ($($other:tt)*) => {
        compile_error!("shared! takes a number's type and a length. For a tile, write `shared![f32; 16 * 16]`.")
    };
}

/// An integer that is as large as the type of this name. A `static` cannot have a generic type.
#[doc(hidden)]
#[macro_export]
#[rustfmt::skip]
macro_rules! room_for {
    (i8) => { u8 }; (u8) => { u8 };
    (i16) => { u16 }; (u16) => { u16 }; (f16) => { u16 }; (bf16) => { u16 };
    (i32) => { u32 }; (u32) => { u32 }; (f32) => { u32 };
    ($other:ident) => { u64 };
}

/// An array in a block's shared memory, from [`shared!`](crate::shared!).
///
/// On the CPU, a launch fails if it reads an element that no thread has written, or if one thread
/// writes an element that another uses with no barrier between them.
#[derive(Clone, Copy, Debug)]
pub struct Shared<T> {
    #[cfg(target_os = "cuda")]
    start: *mut T,
    /// Its number among the block's arrays.
    #[cfg(not(target_os = "cuda"))]
    number: usize,
    len: usize,
    element: PhantomData<*mut T>,
}

impl<T: Scalar> Shared<T> {
    /// On a GPU, `room` is the array. On the CPU its address only tells one array from another.
    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn declare<Room>(room: *mut Room, len: usize) -> Self {
        Self {
            #[cfg(target_os = "cuda")]
            start: room.cast(),
            #[cfg(not(target_os = "cuda"))]
            number: use_shared(|memory, _| {
                memory.declare(room as usize, len, core::mem::size_of::<Room>())
            }),
            len,
            element: PhantomData,
        }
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

    /// Reads an element. An index outside the array makes the launch fail.
    ///
    /// # Safety
    /// It has been written: by this thread, or before a barrier. No other thread writes it until the
    /// next barrier.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get(self, index: usize) -> T {
        require_within(index, self.len);
        #[cfg(target_os = "cuda")]
        // SAFETY: the place is within the array, and the caller rules out a race.
        return unsafe { *self.start.add(index) };
        #[cfg(not(target_os = "cuda"))]
        T::from_word(use_shared(|memory, thread| memory.read(thread, self.number, index)))
    }

    /// Writes an element. An index outside the array makes the launch fail.
    ///
    /// # Safety
    /// No other thread reads or writes it between the barrier before and the barrier after.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn set(self, index: usize, value: T) {
        require_within(index, self.len);
        #[cfg(target_os = "cuda")]
        // SAFETY: the place is within the array, and the caller rules out a race.
        unsafe {
            *self.start.add(index) = value;
        }
        #[cfg(not(target_os = "cuda"))]
        use_shared(|memory, thread| memory.write(thread, self.number, index, value.to_word()));
    }
}
