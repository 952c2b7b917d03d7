//! Shared memory: arrays that the threads of one block have in common.

use crate::arguments::size_within_limit;
use crate::array::require_within;
#[cfg(not(target_os = "cuda"))]
use crate::cpu::{block::use_shared, shared_memory::Access};
use crate::plain::Plain;
use crate::thread::Thread;
use core::marker::PhantomData;
use core::mem::{align_of, size_of};
#[cfg(target_os = "cuda")]
use {crate::compiler::space::assume_shared, core::arch::asm};

/// `shared![f32; 256]` is a [`Shared`] array: CUDA C++'s `__shared__ float tile[256]`.
///
/// The type is any [`Plain`](trait@crate::Plain) one that is aligned to at most 16 bytes, and the length is a constant. Each use
/// of the macro is one array, which every block has for itself, and which starts out with no values. A block's arrays may
/// take 48 KiB in all. An element of over 2 bytes takes a multiple of 4.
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
    ($element:ty; $len:expr) => {{
        const VECADD_LEN: usize = $len;
        #[cfg(target_os = "cuda")]
        let room = $crate::room_for!($element, VECADD_LEN);
        #[cfg(not(target_os = "cuda"))]
        let room = {
            static SITE: u8 = 0;
            ::core::ptr::addr_of!(SITE) as *mut u8
        };
        $crate::Shared::<$element>::declare(room, VECADD_LEN)
    }};
    ($($other:tt)*) => {
        compile_error!("shared! takes a type and a length, as in `shared![f32; 256]`.")
    };
}

/// An array in a block's shared memory, from [`shared!`](crate::shared!) or [`Thread::dynamic_shared`].
///
/// On the CPU, a launch fails if it reads an element that no thread has written, or if one thread
/// writes an element that another uses with no barrier between them.
#[derive(Clone, Copy, Debug)]
pub struct Shared<T> {
    #[cfg(target_os = "cuda")]
    start: *mut T,
    /// Its first byte's place in the block's memory.
    #[cfg(not(target_os = "cuda"))]
    start: usize,
    len: usize,
    element: PhantomData<*mut T>,
}

impl<T: Plain> Shared<T> {
    /// Bytes that a static array has for each element.
    #[doc(hidden)]
    pub const ROOM: usize = {
        assert!(align_of::<T>() <= 16, "a shared array's type may be aligned to at most 16 bytes");
        match size_within_limit::<T>() {
            size @ (1 | 2) => size,
            size => (size + 3) / 4 * 4,
        }
    };

    /// On a GPU, `room` is the array. On the CPU its address only tells one array from another.
    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn declare(room: *mut u8, len: usize) -> Self {
        #[cfg(target_os = "cuda")]
        let start = room.cast();
        #[cfg(not(target_os = "cuda"))]
        let start =
            use_shared(|memory, _| memory.declare(room as usize, len.saturating_mul(Self::ROOM)));
        Self { start, len, element: PhantomData }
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
    /// It has been written, with a `bool` wherever `T` has one: by this thread, or before a barrier. No other thread writes it until the
    /// next barrier.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get(self, index: usize) -> T {
        require_within(index, self.len);
        // SAFETY: the index has been checked, and the caller guarantees the rest.
        unsafe { self.get_unchecked(index) }
    }

    /// As [`get`](Self::get), where a GPU does not check the index. The CPU still does.
    ///
    /// # Safety
    /// As for `get`, and the index is within the array.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_unchecked(self, index: usize) -> T {
        #[cfg(target_os = "cuda")]
        // SAFETY: the caller guarantees the index, and rules out a race.
        return unsafe { *self.start.add(index) };
        #[cfg(not(target_os = "cuda"))]
        self.access(Access::Read, index, |held| held)
    }

    /// Writes an element. An index outside the array makes the launch fail.
    ///
    /// # Safety
    /// No other thread reads or writes it between the barrier before and the barrier after.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn set(self, index: usize, value: T) {
        require_within(index, self.len);
        // SAFETY: the index has been checked, and the caller guarantees the rest.
        unsafe { self.set_unchecked(index, value) }
    }

    /// As [`set`](Self::set), where a GPU does not check the index. The CPU still does.
    ///
    /// # Safety
    /// As for `set`, and the index is within the array.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn set_unchecked(self, index: usize, value: T) {
        #[cfg(target_os = "cuda")]
        // SAFETY: the caller guarantees the index, and rules out a race.
        unsafe {
            *self.start.add(index) = value;
        }
        #[cfg(not(target_os = "cuda"))]
        self.access(Access::Write, index, |_| value);
    }

    /// The element's address within shared memory, as an atomic instruction takes it.
    #[cfg(target_os = "cuda")]
    #[inline(always)]
    pub(crate) fn place_of(self, index: usize) -> u32 {
        require_within(index, self.len);
        let start: u32;
        // SAFETY: it only converts an address.
        unsafe {
            asm!(
                "{{ .reg .u64 wide; cvta.to.shared.u64 wide, {}; cvt.u32.u64 {}, wide; }}",
                in(reg64) self.start as usize, out(reg32) start, options(pure, nomem, nostack),
            );
        }
        start + (index * size_of::<T>()) as u32
    }
}

#[cfg(not(target_os = "cuda"))]
impl<T: Plain> Shared<T> {
    #[track_caller]
    pub(crate) fn update(self, index: usize, update: impl FnOnce(T) -> T) -> T {
        self.access(Access::Atomic, index, update)
    }

    /// Returns what the element held.
    #[track_caller]
    fn access(self, access: Access, index: usize, update: impl FnOnce(T) -> T) -> T {
        crate::array::require_within_on_cpu(index, self.len);
        let first = self.start + index * size_of::<T>();
        // SAFETY: the methods that read are `unsafe`, and need an element that has been written.
        use_shared(|memory, thread| unsafe { memory.access(thread, access, index, first, update) })
    }
}

impl Thread {
    /// `len` elements of the block's dynamic shared memory, from `first_byte` on: CUDA C++'s `extern __shared__`.
    ///
    /// The launch chooses its size, with [`Geometry::with_shared_bytes`](crate::Geometry::with_shared_bytes). The launch
    /// fails if the elements do not fit, or if `first_byte` is no multiple of an element's alignment, which is at most 16.
    #[inline(always)]
    #[track_caller]
    pub fn dynamic_shared<T: Plain>(&self, first_byte: usize, len: usize) -> Shared<T> {
        let fit_in = |bytes: usize| {
            align_of::<T>() <= 16
                && first_byte % align_of::<T>() == 0
                && first_byte <= bytes
                && len <= (bytes - first_byte) / size_within_limit::<T>()
        };
        #[cfg(target_os = "cuda")]
        let start = {
            let (start, bytes): (*mut u8, u32);
            // SAFETY: it only takes an address and a size. vecadd-build declares the array.
            unsafe {
                asm!("cvta.shared.u64 {}, vecadd_dynamic_shared;", out(reg64) start, options(pure, nomem, nostack));
                asm!("mov.u32 {}, %dynamic_smem_size;", out(reg32) bytes, options(pure, nomem, nostack));
                assume_shared(start);
            }
            assert!(fit_in(bytes as usize));
            start.wrapping_add(first_byte).cast()
        };
        #[cfg(not(target_os = "cuda"))]
        let start = use_shared(|memory, _| {
            match memory.dynamic_bytes() {
            bytes if fit_in(bytes) => Ok(first_byte),
            bytes => Err(std::format!(
                "asked for {len} aligned {} from byte {first_byte} of dynamic shared memory, of which the launch gives {bytes} bytes",
                core::any::type_name::<T>()
            )),
        }
        });
        Shared { start, len, element: PhantomData }
    }
}
