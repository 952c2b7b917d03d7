//! What a function returns: nothing, one array, or a tuple of arrays.

use crate::backend::Handle;
use crate::base::zeroed_vec;
use crate::error::Result;
use crate::memory::{DeviceArray, InArrays, InSlices, Sealed};
use vecadd_device::tile::Operand;
use vecadd_device::{Numbers, Output, Plain};

/// The arrays that a transform or a reduction returns or writes. Each of its types is a tuple, except that one member stands alone.
pub trait Results: Operand {
    /// As vectors.
    type Vecs;
    /// As device arrays.
    type Arrays;
    /// One element of each.
    type Values: Numbers + Send;

    /// Makes vectors for `fill` to write.
    #[doc(hidden)]
    fn new_vecs(len: usize, fill: impl FnOnce(Self) -> Result<()>) -> Result<Self::Vecs>;

    /// Makes arrays, and adds them to the call.
    #[doc(hidden)]
    #[expect(private_bounds, reason = "only vecadd calls it")]
    fn new_arrays(
        handle: &impl Handle,
        len: usize,
        call: InArrays,
        fill: impl FnOnce(Self, InArrays) -> Result<()>,
    ) -> Result<Self::Arrays>;

    #[doc(hidden)]
    fn values(items: Self::Items) -> Self::Values;
}

macro_rules! results {
    ($($t:ident $name:ident),*) => {
        #[allow(unused, private_bounds, clippy::unused_unit, clippy::double_parens)]
        impl<$($t: Plain),*> Results for ($(Output<$t>,)*) {
            type Vecs = ($(Vec<$t>),*);
            type Arrays = ($(DeviceArray<$t>),*);
            type Values = ($($t),*);

            fn new_vecs(len: usize, fill: impl FnOnce(Self) -> Result<()>) -> Result<Self::Vecs> {
                $(let mut $name = zeroed_vec::<$t>(len)?;)*
                fill(($(&mut $name,)*).into_arguments(&mut InSlices)).map(|()| ($($name),*))
            }

            fn new_arrays(handle: &impl Handle, len: usize, call: InArrays, fill: impl FnOnce(Self, InArrays) -> Result<()>) -> Result<Self::Arrays> {
                $(let mut $name = handle.new_output::<$t>(len)?;)*
                let mut call = InArrays(call.0.into_iter().collect());
                fill(($(&mut $name,)*).into_arguments(&mut call), call).map(|()| ($($name),*))
            }

            fn values(($($name,)*): Self::Items) -> Self::Values {
                ($($name),*)
            }
        }
    };
}

results!();
results!(A a);
results!(A a, B b);
results!(A a, B b, C c);
results!(A a, B b, C c, D d);
