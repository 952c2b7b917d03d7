//! A thread's lanes of one array, and the loads and stores that move them.

use super::pack::{Pack, PACK_BYTES};
use crate::element::Scalar;
use crate::plain::{unrolled, zero, Plain};
use core::marker::PhantomData;
use core::mem::{align_of, size_of, MaybeUninit};

/// More of an array would cost more in registers than it gains.
const MOST_BYTES: usize = 64;

/// How many elements a thread moves at once. It is a type, so that the compiler drops unused lanes at once.
pub trait Lanes {
    /// A power of two, up to 16.
    const COUNT: usize;
    /// Whether they start at a multiple of `COUNT`, in an array that is aligned for them.
    const IS_PACKED: bool = false;
    /// Whether their packs are loaded as the last to be evicted from the L2.
    const IS_HELD: bool = false;
    /// Whether those that are whole packs are loaded as aligned ones. The array then has a pack more on each side.
    const IS_SHIFTED: bool = false;
    /// From one's index to the next one's.
    const STEP: usize = 1;
}

/// One element, anywhere.
pub struct Single;

impl Lanes for Single {
    const COUNT: usize = 1;
}

/// The fewest elements of this size that are whole packs, as far as a row holds them.
pub const fn lanes_for(size: usize) -> usize {
    let mut lanes = 1;
    while lanes * size % PACK_BYTES != 0 && 2 * lanes * size <= MOST_BYTES {
        lanes *= 2;
    }
    lanes
}

/// The loads or the stores of `L` elements.
pub struct Words<T, L>(PhantomData<(T, L)>);

impl<T, L: Lanes> Words<T, L> {
    /// Of each: the greatest power of two, up to a pack, that is known to divide the address.
    pub const SIZE: usize = 1
        << (PACK_BYTES | if L::IS_PACKED { L::COUNT * size_of::<T>() } else { align_of::<T>() })
            .trailing_zeros();
    const COUNT: usize = L::COUNT * size_of::<T>() / Self::SIZE;

    #[inline(always)]
    unsafe fn copy<const IS_STORE: bool>(from: *const T, to: *mut T, word: usize) {
        let in_row = word * Self::SIZE;
        let in_array = in_row + in_row / size_of::<T>() * size_of::<T>() * (L::STEP - 1);
        let (read, written) = if IS_STORE { (in_row, in_array) } else { (in_array, in_row) };
        // SAFETY: the callers guarantee that both sides have this word, and are aligned for it.
        unsafe {
            let (from, to) = (from.cast::<u8>().add(read), to.cast::<u8>().add(written));
            match Self::SIZE {
                // Padding must not be read as integers there.
                size if cfg!(not(target_os = "cuda")) => to.copy_from_nonoverlapping(from, size),
                16 if IS_STORE => (*from.cast::<Pack>()).write(to.cast()),
                16 => *to.cast::<Pack>() = Pack::read(from.cast(), L::IS_HELD),
                8 => *to.cast::<u64>() = *from.cast(),
                4 => *to.cast::<u32>() = *from.cast(),
                2 => *to.cast::<u16>() = *from.cast(),
                _ => *to = *from,
            }
        }
    }
}

/// Room for the lanes of `T`. On a GPU it becomes registers.
#[repr(C)]
pub union Row<T: Copy> {
    packs: [Pack; MOST_BYTES / PACK_BYTES],
    _large: MaybeUninit<T>,
}

impl<T: Plain> Row<T> {
    #[inline(always)]
    pub fn zeros() -> Self {
        // SAFETY: any bytes are a value of the second field.
        unsafe { core::mem::zeroed() }
    }

    /// # Safety
    /// `L` elements can be read at `from`, which is aligned as `L` says. No more than [`lanes_for`] them.
    #[inline(always)]
    pub unsafe fn load<L: Lanes>(from: *const T) -> Self {
        let mut row = Self::zeros();
        let (to, bytes) = (&mut row as *mut Self, L::COUNT * size_of::<T>());
        // SAFETY: the caller guarantees the array, and the row has room for the lanes.
        unsafe {
            if L::IS_SHIFTED && bytes % PACK_BYTES == 0 {
                let (offset, packs) = (from as usize % PACK_BYTES, bytes / PACK_BYTES);
                let aligned = from.cast::<u8>().wrapping_sub(offset).cast::<Pack>();
                let mut pack = Pack::read(aligned, false);
                unrolled!(n in packs => {
                    // With no offset the pack after the row is left alone, because in place another thread is writing it.
                    let next = Pack::read(aligned.add(n + usize::from(n + 1 < packs || offset != 0)), false);
                    *to.cast::<Pack>().add(n) = core::mem::replace(&mut pack, next).shifted(next, offset)
                });
            } else {
                unrolled!(word in Words::<T, L>::COUNT => Words::<T, L>::copy::<false>(from, to.cast(), word));
            }
        }
        row
    }

    /// # Safety
    /// As for `load`, with writing.
    #[inline(always)]
    pub unsafe fn store<L: Lanes>(&self, to: *mut T) {
        let from = (self as *const Self).cast();
        // SAFETY: the caller guarantees the array, and the row has the lanes.
        unsafe {
            unrolled!(word in Words::<T, L>::COUNT => Words::<T, L>::copy::<true>(from, to, word))
        };
    }

    /// It reads number by number, since a copy that spans two words would put the row in memory.
    ///
    /// # Safety
    /// The row has room for the lane: 64 bytes, or one element.
    #[inline(always)]
    pub unsafe fn get(&self, lane: usize) -> T {
        // SAFETY: the lane is in the row, and holds zeros or what was loaded or set.
        let (held, mut value) =
            (unsafe { &*(self as *const Self).cast::<T>().add(lane) }, zero::<T>());
        value.vecadd_zip(held, &mut |_, _, held| held);
        value
    }

    /// It writes number by number, so that padding stays zero, and a store writes nothing undefined.
    ///
    /// # Safety
    /// As for `get`.
    #[inline(always)]
    pub unsafe fn set(&mut self, lane: usize, value: T) {
        // SAFETY: the lane is in the row, and holds a value.
        unsafe { &mut *(self as *mut Self).cast::<T>().add(lane) }
            .vecadd_zip(&value, &mut |_, _, new| new);
    }
}

impl<S: Scalar> Row<S> {
    /// Combines the first pack of two rows word by word, if `combine` can.
    #[inline(always)]
    pub fn zip_words(
        &self,
        other: &Self,
        combine: impl Fn([u64; 2]) -> Option<u64>,
    ) -> Option<Self> {
        let mut row = Self::zeros();
        // SAFETY: a row starts as zeros, and numbers have no padding.
        let (Pack(a, b), Pack(c, d)) = unsafe { (self.packs[0], other.packs[0]) };
        // SAFETY: any bits are numbers.
        unsafe { row.packs[0] = Pack(combine([a, c])?, combine([b, d])?) };
        Some(row)
    }
}

/// The compiler would otherwise put off each lane's loads until that lane is computed, and leave few in flight.
#[inline(always)]
pub fn end_of_loads() {
    #[cfg(target_os = "cuda")]
    // SAFETY: it does nothing.
    unsafe {
        core::arch::asm!("");
    }
}

/// The same number, though the compiler cannot tell. So it neither unrolls a loop by it, nor fills registers
/// with what it could work out from it beforehand.
#[inline(always)]
pub fn opaque(#[allow(unused_mut)] mut number: u32) -> u32 {
    #[cfg(target_os = "cuda")]
    // SAFETY: it copies a register.
    unsafe {
        core::arch::asm!("mov.u32 {}, {};", out(reg32) number, in(reg32) number);
    }
    number
}
