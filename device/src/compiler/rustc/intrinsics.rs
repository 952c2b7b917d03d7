//! The functions behind `Math`, by their names in C.
//!
//! They are the crate libm's, except where the GPU has an instruction that is exact, or that makes a common
//! function of `f32` fast enough to keep up with the memory.

pub use libm::*;

macro_rules! instructions {
    ($($name:ident($($input:ident),+): $float:ident in $register:ident = $text:literal;)*) => {$(
        #[inline(always)]
        pub fn $name($($input: $float),+) -> $float {
            let result;
            // SAFETY: arithmetic between registers.
            unsafe {
                core::arch::asm!($text, out($register) result, $(in($register) $input,)+ options(pure, nomem, nostack));
            }
            result
        }
    )*};
}

// `fma` must stay inline PTX: vecadd-build takes any other for a part of `%`.
instructions! {
    truncf(x): f32 in reg32 = "cvt.rzi.f32.f32 {}, {};";
    trunc(x): f64 in reg64 = "cvt.rzi.f64.f64 {}, {};";
    floorf(x): f32 in reg32 = "cvt.rmi.f32.f32 {}, {};";
    floor(x): f64 in reg64 = "cvt.rmi.f64.f64 {}, {};";
    ceilf(x): f32 in reg32 = "cvt.rpi.f32.f32 {}, {};";
    ceil(x): f64 in reg64 = "cvt.rpi.f64.f64 {}, {};";
    rintf(x): f32 in reg32 = "cvt.rni.f32.f32 {}, {};";
    rint(x): f64 in reg64 = "cvt.rni.f64.f64 {}, {};";
    sqrtf(x): f32 in reg32 = "sqrt.rn.f32 {}, {};";
    sqrt(x): f64 in reg64 = "sqrt.rn.f64 {}, {};";
    fmaf(x, y, z): f32 in reg32 = "fma.rn.f32 {}, {}, {}, {};";
    fma(x, y, z): f64 in reg64 = "fma.rn.f64 {}, {}, {}, {};";
    exp2f(x): f32 in reg32 = "ex2.approx.f32 {}, {};";
    exp2_if_normal(x): f32 in reg32 = "ex2.approx.ftz.f32 {}, {};";
    reciprocal_if_normal(x): f32 in reg32 = "rcp.approx.ftz.f32 {}, {};";
}

macro_rules! composed {
    ($float:ident: $min:ident $max:ident $round:ident $trunc:ident $powi:ident) => {
        #[inline(always)]
        pub fn $min(x: $float, y: $float) -> $float {
            x.min(y)
        }

        #[inline(always)]
        pub fn $max(x: $float, y: $float) -> $float {
            x.max(y)
        }

        /// A whole half would carry the float just under it up to 1.
        #[inline(always)]
        pub fn $round(x: $float) -> $float {
            $trunc(x + $float::next_down(0.5).copysign(x))
        }

        #[inline]
        pub fn $powi(mut x: $float, power: i32) -> $float {
            let (mut product, mut bits) = (1.0, power.unsigned_abs());
            while bits != 0 {
                product *= if bits % 2 == 1 { x } else { 1.0 };
                (x, bits) = (x * x, bits / 2);
            }
            if power < 0 {
                1.0 / product
            } else {
                product
            }
        }
    };
}

composed!(f32: fminf fmaxf roundf truncf powif);
composed!(f64: fmin fmax round trunc powi);

/// As 2^whole × 2^rest. Taking the whole part off first keeps the digits of the rest.
#[inline(always)]
pub fn expf(x: f32) -> f32 {
    use core::f32::consts::LOG2_E;
    const LOG2_E_REST: f32 = (core::f64::consts::LOG2_E - LOG2_E as f64) as f32;
    // A sum with this is a whole number, whose last bits are the exponent field of 2^whole.
    const ROUNDER: f32 = ((3 << 22) + 127) as f32;
    let rounded = fminf(fmaxf(x * LOG2_E, -126.0), 126.0) + ROUNDER;
    let rest = fmaf(x, LOG2_E_REST, fmaf(x, LOG2_E, ROUNDER - rounded));
    exp2_if_normal(rest) * f32::from_bits(rounded.to_bits() << 23)
}

/// Near 0 the formula would lose its digits in the subtraction, so a fitted polynomial takes over.
#[inline(always)]
pub fn tanhf(x: f32) -> f32 {
    const FIT: [f32; 5] = [-0.005905872, 0.020805389, -0.053786684, 0.13331959, -0.333333];
    let (size, square) = (x.abs(), x * x);
    let factor = FIT[1..].iter().fold(FIT[0], |sum, &next| fmaf(sum, square, next));
    let near = fmaf(factor * square, size, size);
    let growth = exp2_if_normal(size * (2.0 * core::f32::consts::LOG2_E));
    let far = fmaf(reciprocal_if_normal(growth + 1.0), -2.0, 1.0);
    core::hint::select_unpredictable(size < 0.6, near, far).copysign(x)
}
