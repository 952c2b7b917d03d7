//! The 16 bytes that a thread moves with one instruction.

use crate::hopper;

/// The size of a [`Pack`], and its alignment.
pub const PACK_BYTES: usize = 16;

/// Two words. Its alignment is what makes the compiler emit one vector load.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Pack(pub u64, pub u64);

impl Pack {
    /// Reads a pack. With `HOLD`, the L2 is asked to evict it last.
    ///
    /// # Safety
    /// `from` is aligned and readable.
    #[inline(always)]
    pub unsafe fn read<const HOLD: bool>(from: *const Self) -> Self {
        // SAFETY: the caller guarantees that the pack is aligned and readable.
        unsafe {
            if HOLD {
                let [low, high] = hopper::load_and_hold(from.cast());
                Self(low, high)
            } else {
                *from
            }
        }
    }

    /// Reads it with one instruction. The compiler might split a plain load into the fields that it holds.
    ///
    /// # Safety
    /// `from` is aligned and readable, and on a GPU it is in global memory.
    #[inline(always)]
    pub unsafe fn read_whole(from: *const Self) -> Self {
        // SAFETY: either way it reads the 16 bytes that the caller vouches for, and nothing else.
        unsafe {
            #[cfg(target_os = "cuda")]
            {
                let (low, high);
                core::arch::asm!("ld.global.v2.b64 {{{}, {}}}, [{}];", out(reg64) low, out(reg64) high, in(reg64) from);
                Self(low, high)
            }
            #[cfg(not(target_os = "cuda"))]
            from.read()
        }
    }

    /// Writes it with one instruction. The compiler might split a plain store in two, to share a
    /// half with another branch.
    ///
    /// # Safety
    /// `to` is aligned and writable, and on a GPU it is in global memory.
    #[inline(always)]
    pub unsafe fn write(self, to: *mut Self) {
        // SAFETY: either way it writes the 16 bytes that the caller vouches for, and nothing else.
        unsafe {
            #[cfg(target_os = "cuda")]
            core::arch::asm!(
                "st.global.v2.b64 [{}], {{{}, {}}};",
                in(reg64) to, in(reg64) self.0, in(reg64) self.1,
            );
            #[cfg(not(target_os = "cuda"))]
            to.write(self);
        }
    }

    /// Reads 16 bytes from any address, as the two aligned packs that hold them.
    ///
    /// # Safety
    /// Both of those packs are readable.
    #[inline(always)]
    pub unsafe fn read_shifted<const HOLD: bool>(from: *const Self) -> Self {
        let offset = from as usize % PACK_BYTES;
        let aligned = from.cast::<u8>().wrapping_sub(offset).cast::<Self>();
        // With no offset the next pack is left alone, because in place another thread is writing it.
        let next = aligned.wrapping_add(usize::from(offset != 0));
        // SAFETY: both are aligned, and the caller guarantees that they are readable.
        let (low, high) = unsafe { (Self::read::<HOLD>(aligned), Self::read::<HOLD>(next)) };
        let (first, second, third) =
            if offset < 8 { (low.0, low.1, high.0) } else { (low.1, high.0, high.1) };
        let bits = offset as u32 % 8 * 8;
        // The left shift is made in two steps, because one of 64 bits would overflow.
        let join = |low: u64, high: u64| (low >> bits) | (high << 1 << (63 - bits));
        Self(join(first, second), join(second, third))
    }
}
