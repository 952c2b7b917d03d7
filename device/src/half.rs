//! The two 16-bit floats. On the host they are those of the crate half. The GPU's Rust is too old for that, and so gets
//! stand-ins that have its conversions, by the GPU's own instructions.

#[cfg(not(target_os = "cuda"))]
pub use ::half::{bf16, f16};
#[cfg(target_os = "cuda")]
pub use stand_ins::{bf16, f16};

/// These two leave out half's care for a NaN's payload, and so are faster on the CPU too.
#[inline(always)]
pub fn widen_bf16(value: bf16) -> f32 {
    f32::from_bits(u32::from(value.to_bits()) << 16)
}

#[inline(always)]
pub fn narrow_bf16(value: f32) -> bf16 {
    let bits = value.to_bits();
    bf16::from_bits(if value.is_nan() {
        0x7fff
    } else {
        (bits.wrapping_add(0x7fff + (bits >> 16 & 1)) >> 16) as u16
    })
}

#[cfg(target_os = "cuda")]
#[allow(missing_docs, non_camel_case_types)]
mod stand_ins {
    use crate::half::{narrow_bf16, widen_bf16};
    use core::arch::asm;

    macro_rules! stand_ins {
        ($($name:ident: $widen:ident, $narrow:ident;)*) => {$(
            #[derive(Clone, Copy, Debug, Default)]
            #[repr(transparent)]
            pub struct $name(u16);

            impl $name {
                #[inline(always)]
                pub const fn from_bits(bits: u16) -> Self {
                    Self(bits)
                }

                #[inline(always)]
                pub const fn to_bits(self) -> u16 {
                    self.0
                }

                #[inline(always)]
                pub fn to_f32(self) -> f32 {
                    $widen(self)
                }

                #[inline(always)]
                pub fn from_f32(value: f32) -> Self {
                    $narrow(value)
                }
            }
        )*};
    }

    stand_ins!(f16: widen_f16, narrow_f16; bf16: widen_bf16, narrow_bf16;);

    #[inline(always)]
    fn widen_f16(f16(bits): f16) -> f32 {
        let value;
        // SAFETY: a conversion between registers.
        unsafe { asm!("cvt.f32.f16 {}, {};", out(reg32) value, in(reg16) bits) };
        value
    }

    #[inline(always)]
    fn narrow_f16(value: f32) -> f16 {
        let bits;
        // SAFETY: a conversion between registers.
        unsafe { asm!("cvt.rn.f16.f32 {}, {};", out(reg16) bits, in(reg32) value) };
        f16(bits)
    }
}

/// Adds of two values in one instruction. Like the add in `f32`, they round once and keep subnormals.
#[cfg(all(target_os = "cuda", feature = "sm_60"))]
pub mod packed {
    use core::arch::asm;

    #[inline(always)]
    pub fn sum_f16(x: u32, y: u32) -> u32 {
        let sums;
        // SAFETY: an add between registers.
        unsafe { asm!("add.rn.f16x2 {}, {}, {};", out(reg32) sums, in(reg32) x, in(reg32) y) };
        sums
    }

    /// As `x * 1 + y`, since a plain add of `bf16` needs sm_90.
    #[cfg(feature = "sm_80")]
    #[inline(always)]
    pub fn sum_bf16(x: u32, y: u32) -> u32 {
        const ONES: u32 = 0x3f80_3f80;
        let sums;
        // SAFETY: arithmetic between registers.
        unsafe {
            asm!("fma.rn.bf16x2 {}, {}, {}, {};", out(reg32) sums, in(reg32) x, in(reg32) ONES, in(reg32) y);
        }
        sums
    }
}
