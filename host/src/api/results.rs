//! What a transform returns: nothing, one array, or a tuple of arrays.

use super::gpu::Gpu;
use crate::arrays::{DeviceArray, DeviceView, DeviceViewMut, OnGpu};
use crate::base::{Result, zeroed_vec};
use vecadd_device::tiled::Operand;
use vecadd_device::{Numbers, Output, Plain};

/// A tuple of up to three `Output`s. Each of its types is a tuple too, except that one member stands alone.
pub trait Results: Operand {
    /// On the host.
    type Vecs;
    /// On a GPU.
    type Arrays;
    /// For one element, with the host's types.
    type Values: Numbers + Send;

    /// Makes vectors for `fill` to write.
    fn new_vecs(len: usize, fill: impl FnOnce(Self) -> Result<()>) -> Result<Self::Vecs>;

    /// Makes arrays for `fill` to write on the handle's queue, and adds them to its launch.
    fn new_arrays(
        gpu: &Gpu,
        len: usize,
        launch: OnGpu,
        fill: impl FnOnce(Self, OnGpu) -> Result<()>,
    ) -> Result<Self::Arrays>;

    /// The same bits.
    fn values(items: Self::Items) -> Self::Values;
}

/// The same bits, as the host's type.
pub fn on_host<T: Plain>(value: T) -> T::VecaddOnHost {
    // SAFETY: `Plain` guarantees that the two types have one layout and the same values.
    unsafe { std::mem::transmute_copy(&value) }
}

macro_rules! results {
    ($($t:ident $name:ident),*) => {
        #[allow(unused, clippy::unused_unit, clippy::double_parens)]
        impl<$($t: Plain),*> Results for ($(Output<$t>,)*) {
            type Vecs = ($(Vec<$t::VecaddOnHost>),*);
            type Arrays = ($(DeviceArray<$t::VecaddOnHost>),*);
            type Values = ($($t::VecaddOnHost),*);

            fn new_vecs(len: usize, fill: impl FnOnce(Self) -> Result<()>) -> Result<Self::Vecs> {
                $(let mut $name = zeroed_vec::<$t::VecaddOnHost>(len)?;)*
                // SAFETY: the types have the same bits, and each vector outlives `fill`.
                fill(unsafe { ($(Output::new($name.as_mut_ptr().cast(), len),)*) })?;
                Ok(($($name),*))
            }

            fn new_arrays(gpu: &Gpu, len: usize, launch: OnGpu, fill: impl FnOnce(Self, OnGpu) -> Result<()>) -> Result<Self::Arrays> {
                $(let mut $name = gpu.new_output::<$t::VecaddOnHost>(len)?;)*
                // SAFETY: the types have the same bits, and the launch is told of each array.
                let outputs = unsafe { ($(Output::new(DeviceView::from(&$name).start().for_kernel(), len),)*) };
                let mut launch: OnGpu = launch;
                $(launch.0.push(DeviceViewMut::from(&mut $name).operand());)*
                fill(outputs, launch)?;
                Ok(($($name),*))
            }

            fn values(($($name,)*): Self::Items) -> Self::Values {
                ($(on_host($name)),*)
            }
        }
    };
}

results!();
results!(A a);
results!(A a, B b);
results!(A a, B b, C c);
