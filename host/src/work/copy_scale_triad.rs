//! Copy, scale and triad as operations. They are not generic, so that users' crates need not
//! compile their loops again.

use super::operation::{Applied, Operation};
use crate::base::{Dtype, Float, Number};
use vecadd_kernels::copy_scale_triad::{copy, scale, triad};

/// A function of one array or, for `Triad`, of two, with its factor.
#[derive(Clone, Copy)]
pub enum StreamFunction<T> {
    Copy,
    Scale(T),
    Triad(T),
}

impl<T: Float> StreamFunction<T> {
    /// The function as an operation on arrays of `T`.
    pub fn operation(self) -> Box<dyn Operation> {
        let by_bits = match self {
            Self::Copy => StreamFunction::Copy,
            Self::Scale(factor) => StreamFunction::Scale(factor.bits()),
            Self::Triad(factor) => StreamFunction::Triad(factor.bits()),
        };
        operation(T::DTYPE, by_bits)
    }
}

#[inline(never)]
fn operation(dtype: Dtype, function: StreamFunction<u64>) -> Box<dyn Operation> {
    macro_rules! of {
        ($t:ty) => {
            match function {
                StreamFunction::Copy => Box::new(Applied::<copy, $t, 1>::with(())),
                StreamFunction::Scale(bits) => {
                    Box::new(Applied::<scale, $t, 1>::with((<$t>::from_low_bits(bits),)))
                }
                StreamFunction::Triad(bits) => {
                    Box::new(Applied::<triad, $t, 2>::with((<$t>::from_low_bits(bits),)))
                }
            }
        };
    }
    if dtype == Dtype::F32 { of!(f32) } else { of!(f64) }
}
