//! The methods of `f32` and `f64` that are in `std`, and that a GPU's `core` therefore lacks.

use crate::element::Real;
use core::ops::{AddAssign, Div, DivAssign, MulAssign, Neg, Rem, Sub, SubAssign};

macro_rules! math {
    ($($method:ident($($parameter:ident: $type:ty),*): $for_f32:ident $for_f64:ident,)*) => {
        /// Gives kernels `sqrt`, `sin` and the other methods of `f32` and `f64` that Rust keeps in
        /// `std`. It is also the bound for a kernel that is generic over those two types. It is sealed.
        ///
        /// Arithmetic, `sqrt`, `mul_add`, the roundings and the functions of signs give the same bits
        /// on a GPU and on the CPU. The others come from different libraries on the two sides,
        /// and may differ by a few units in the last place.
        pub trait Math:
            Real + PartialOrd + Neg<Output = Self> + Sub<Output = Self> + Div<Output = Self> + Rem<Output = Self>
            + AddAssign + SubAssign + MulAssign + DivAssign
        {
            /// The nearest value, for a constant in generic code.
            fn from_f64(value: f64) -> Self;

            $(
                #[doc = concat!("As `f32::", stringify!($method), "`.")]
                fn $method(self $(, $parameter: $type)*) -> Self;
            )*

            /// `1 / sqrt(self)`, which a GPU does in about one instruction. Its result there is within 2 units in the last place
            /// of the CPU's, so verify it with a tolerance.
            fn rsqrt(self) -> Self;

            /// As `f32::abs`.
            #[inline(always)]
            fn abs(self) -> Self {
                // PTX's `abs` may give any NaN for a NaN, where Rust changes the sign alone.
                Self::from_word(self.to_word() & !Self::from_f64(-0.0).to_word())
            }

            /// As `f32::sin_cos`.
            #[inline(always)]
            fn sin_cos(self) -> (Self, Self) {
                (self.sin(), self.cos())
            }

            /// As `f32::log`.
            #[inline(always)]
            fn log(self, base: Self) -> Self {
                self.ln() / base.ln()
            }

            /// As `f32::fract`.
            #[inline(always)]
            fn fract(self) -> Self {
                self - self.trunc()
            }

            /// As `f32::signum`.
            #[inline(always)]
            fn signum(self) -> Self {
                self.partial_cmp(&self).map_or(self, |_| Self::from_f64(1.0).copysign(self))
            }

            /// As `f32::clamp`.
            #[inline(always)]
            fn clamp(self, least: Self, most: Self) -> Self {
                assert!(least <= most, "the least value is over the most, or one of them is NaN");
                let raised = if self < least { least } else { self };
                if raised > most { most } else { raised }
            }

            /// As `f32::div_euclid`.
            #[inline(always)]
            fn div_euclid(self, divisor: Self) -> Self {
                let whole = (self / divisor).trunc();
                if self % divisor < Self::from_word(0) { whole - divisor.signum() } else { whole }
            }

            /// As `f32::rem_euclid`.
            #[inline(always)]
            fn rem_euclid(self, divisor: Self) -> Self {
                let remainder = self % divisor;
                if remainder < Self::from_word(0) { remainder + divisor.abs() } else { remainder }
            }
        }

        math!(@implement f32 "rsqrt.approx.f32 {}, {};" reg32: $($method($($parameter: $type),*) $for_f32)*);
        math!(@implement f64 "rsqrt.approx.f64 {}, {};" reg64: $($method($($parameter: $type),*) $for_f64)*);
    };
    (@implement $float:ident $rsqrt:literal $register:ident: $($method:ident($($parameter:ident: $type:ty),*) $on_gpu:ident)*) => {
        #[allow(clippy::incompatible_msrv)] // the CPU's side is compiled by today's Rust
        impl Math for $float {
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn rsqrt(self) -> Self {
                let result;
                #[cfg(target_os = "cuda")]
                // SAFETY: arithmetic between registers.
                unsafe {
                    core::arch::asm!($rsqrt, out($register) result, in($register) self, options(pure, nomem, nostack));
                }
                #[cfg(not(target_os = "cuda"))]
                {
                    result = (1.0 / f64::from(self).sqrt()) as Self;
                }
                result
            }

            $(
                #[inline(always)]
                fn $method(self $(, $parameter: $type)*) -> Self {
                    #[cfg(target_os = "cuda")]
                    #[allow(unused_unsafe)]
                    // SAFETY: it is a function of numbers alone, which takes any values.
                    return unsafe { crate::compiler::intrinsics::$on_gpu(self $(, $parameter)*) };
                    #[cfg(not(target_os = "cuda"))]
                    $float::$method(self $(, $parameter)*)
                }
            )*
        }
    };
}

// Not cuda_std's `GpuFloat`, which the host's build would have to compile, and whose `log2` is `log10`.
// `asinh`, `acosh` and `atanh` are left out: std's overflow early, or are thousands of units off.
math! {
    copysign(sign: Self): copysignf copysign,
    min(other: Self): fminf fmin,
    max(other: Self): fmaxf fmax,
    floor(): floorf floor,
    ceil(): ceilf ceil,
    trunc(): truncf trunc,
    round(): roundf round,
    round_ties_even(): rintf rint,
    mul_add(factor: Self, addend: Self): fmaf fma,
    sqrt(): sqrtf sqrt,
    cbrt(): cbrtf cbrt,
    hypot(other: Self): hypotf hypot,
    powi(power: i32): powif powi,
    powf(power: Self): powf pow,
    exp(): expf exp,
    exp2(): exp2f exp2,
    exp_m1(): expm1f expm1,
    ln(): logf log,
    ln_1p(): log1pf log1p,
    log2(): log2f log2,
    log10(): log10f log10,
    sin(): sinf sin,
    cos(): cosf cos,
    tan(): tanf tan,
    asin(): asinf asin,
    acos(): acosf acos,
    atan(): atanf atan,
    atan2(x: Self): atan2f atan2,
    sinh(): sinhf sinh,
    cosh(): coshf cosh,
    tanh(): tanhf tanh,
}
