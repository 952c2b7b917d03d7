//! The 16 bytes that a thread moves with one instruction.

use super::hopper;

/// The size of a [`Pack`], and its alignment.
pub const PACK_BYTES: usize = 16;

/// Two words.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Pack(pub u64, pub u64);

impl Pack {
    /// Reads it with one instruction. The compiler might split a plain load into the fields that it holds.
    ///
    /// # Safety
    /// `from` is aligned and readable, and on a GPU it is in global memory.
    #[inline(always)]
    pub unsafe fn read(from: *const Self, is_held: bool) -> Self {
        // SAFETY: each way reads the 16 bytes that the caller vouches for, and nothing else.
        unsafe {
            if is_held {
                let [low, high] = hopper::load_and_hold(from.cast());
                return Self(low, high);
            }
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

    /// The 16 bytes from `offset` on, in this pack and the next.
    #[inline(always)]
    pub fn shifted(self, next: Self, offset: usize) -> Self {
        let (first, second, third) =
            if offset < 8 { (self.0, self.1, next.0) } else { (self.1, next.0, next.1) };
        let bits = offset as u32 % 8 * 8;
        // The left shift is made in two steps, because one of 64 bits would overflow.
        let join = |low: u64, high: u64| (low >> bits) | (high << 1 << (63 - bits));
        Self(join(first, second), join(second, third))
    }
}
