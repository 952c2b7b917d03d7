//! The two 16-bit floats, and their conversions to and from `f32`.

macro_rules! half_float {
    ($(#[$doc:meta])* $name:ident, $widen:ident, $narrow:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        #[allow(non_camel_case_types)]
        pub struct $name(u16);

        impl $name {
            /// The value with these bits.
            #[inline(always)]
            pub fn from_bits(bits: u16) -> Self {
                Self(bits)
            }

            /// The value's bits.
            #[inline(always)]
            pub fn to_bits(self) -> u16 {
                self.0
            }

            /// The same value.
            #[inline(always)]
            pub fn to_f32(self) -> f32 {
                $widen(self.0)
            }

            /// The nearest value, with ties to even.
            #[inline(always)]
            pub fn from_f32(value: f32) -> Self {
                Self($narrow(value))
            }
        }
    };
}

half_float!(
    /// IEEE 754 binary16.
    f16, widen_f16, narrow_f16
);
half_float!(
    /// bfloat16: the upper half of an `f32`.
    bf16, widen_bf16, narrow_bf16
);

/// Drops the low `dropped` bits, rounding to nearest even.
#[inline(always)]
fn round_off(bits: u32, dropped: u32) -> u32 {
    let below_half = (1 << (dropped - 1)) - 1;
    (bits + below_half + ((bits >> dropped) & 1)) >> dropped
}

#[inline(always)]
fn widen_bf16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

#[inline(always)]
fn narrow_bf16(value: f32) -> u16 {
    if value.is_nan() {
        0x7fff
    } else {
        round_off(value.to_bits(), 16) as u16
    }
}

#[cfg(target_os = "cuda")]
use hardware::{narrow_f16, widen_f16};
#[cfg(not(target_os = "cuda"))]
use software::{narrow_f16, widen_f16};

#[cfg(target_os = "cuda")]
mod hardware {
    use core::arch::asm;

    #[inline(always)]
    pub fn widen_f16(bits: u16) -> f32 {
        let value;
        // SAFETY: a conversion between registers.
        unsafe { asm!("cvt.f32.f16 {}, {};", out(reg32) value, in(reg16) bits) };
        value
    }

    #[inline(always)]
    pub fn narrow_f16(value: f32) -> u16 {
        let bits;
        // SAFETY: a conversion between registers.
        unsafe { asm!("cvt.rn.f16.f32 {}, {};", out(reg16) bits, in(reg32) value) };
        bits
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

#[cfg(not(target_os = "cuda"))]
mod software {
    const INFINITY: u32 = 0x7c00;
    /// The gap between the exponent biases of the two types, as `f32` bits.
    const REBIAS: u32 = (127 - 15) << 23;
    const SUBNORMAL_STEP: f32 = 1.0 / (1 << 24) as f32;

    #[inline]
    pub fn widen_f16(bits: u16) -> f32 {
        let magnitude = u32::from(bits & 0x7fff);
        let wide = match magnitude {
            0..=0x3ff => (magnitude as f32 * SUBNORMAL_STEP).to_bits(),
            0x400..=0x7bff => (magnitude << 13) + REBIAS,
            _ => (magnitude << 13) | f32::INFINITY.to_bits(),
        };
        f32::from_bits(wide | (u32::from(bits & 0x8000) << 16))
    }

    #[inline]
    pub fn narrow_f16(value: f32) -> u16 {
        let magnitude = value.to_bits() & 0x7fff_ffff;
        let narrow = if value.is_nan() {
            0x7fff
        } else if magnitude < REBIAS + (1 << 23) {
            // The last bit of 0.5 is worth one subnormal step, so this add does the rounding.
            (f32::from_bits(magnitude) + 0.5).to_bits() - 0.5f32.to_bits()
        } else {
            crate::half::round_off(magnitude - REBIAS, 13).min(INFINITY)
        };
        (narrow | ((value.to_bits() >> 16) & 0x8000)) as u16
    }
}
