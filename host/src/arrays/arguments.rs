//! What a launch may pass for each parameter of a kernel, so that the compiler checks the arguments.

use super::array::DeviceArray;
use super::pinned::PinnedBuffer;
use super::view::{DeviceView, DeviceViewMut, Operand};
use crate::base::StandsFor;
use std::ops::{Deref, DerefMut};
use vecadd_device::tiled::Whole;
use vecadd_device::{Input, Output, Plain};

/// A launch on device arrays, and those that it has been passed.
#[derive(Default)]
pub struct OnGpu<'a>(pub(crate) Vec<Operand<'a>>);

/// A launch on host slices.
pub struct OnHost;

/// What may be passed at `Place` for a kernel's `Parameter`: a value for a value, and a view or a slice for an array.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed where the kernel takes `{Parameter}`",
    note = "an `Input` takes a borrowed slice or array, and an `Output` a mutable one",
    note = "in `#[transform]` and `#[reduce]`, a parameter that is the same for all elements needs `#[scalar]`"
)]
pub trait IntoArgument<Parameter, Place> {
    /// The argument as the kernel takes it.
    fn into_argument(self, place: &mut Place) -> Parameter;
}

impl<T: Plain, Place> IntoArgument<T, Place> for T {
    fn into_argument(self, _: &mut Place) -> Self {
        self
    }
}

macro_rules! halves {
    ($($half:ident)*) => {$(
        impl<Place> IntoArgument<vecadd_device::$half, Place> for half::$half {
            fn into_argument(self, _: &mut Place) -> vecadd_device::$half {
                vecadd_device::$half::from_bits(self.to_bits())
            }
        }
    )*};
}

halves!(f16 bf16);

macro_rules! whole_arrays {
    ($($place:ty),*) => {$(
        impl<'a, T, A: IntoArgument<Input<T>, $place>> IntoArgument<Whole<T>, $place> for A {
            fn into_argument(self, place: &mut $place) -> Whole<T> {
                Whole(self.into_argument(place))
            }
        }
    )*};
}

whole_arrays!(OnGpu<'a>, OnHost);

/// The host's type for the kernel's `K`.
pub trait Twin<K>: Plain<VecaddInKernel = K> + StandsFor<K> {}

impl<K, T: Plain<VecaddInKernel = K> + StandsFor<K>> Twin<K> for T {}

impl<'a, 'b: 'a, K: Copy, T: Twin<K>> IntoArgument<Input<K>, OnGpu<'a>> for DeviceView<'b, T> {
    fn into_argument(self, launch: &mut OnGpu<'a>) -> Input<K> {
        launch.0.push(self.operand());
        // SAFETY: the launch is told of the array, which then outlives the kernel.
        unsafe { Input::new(self.start().for_kernel(), self.len()) }
    }
}

impl<'a, 'b: 'a, K: Copy, T: Twin<K>> IntoArgument<Output<K>, OnGpu<'a>> for DeviceViewMut<'b, T> {
    fn into_argument(self, launch: &mut OnGpu<'a>) -> Output<K> {
        launch.0.push(self.operand());
        // SAFETY: the launch is told of the array, which then outlives the kernel.
        unsafe { Output::new(self.as_view().start().for_kernel(), self.len()) }
    }
}

impl<K: Copy, T: Twin<K>> IntoArgument<Input<K>, OnHost> for &[T] {
    fn into_argument(self, _: &mut OnHost) -> Input<K> {
        // SAFETY: the types have the same bits, and the slice is borrowed for the whole launch.
        unsafe { Input::new(self.as_ptr().cast(), self.len()) }
    }
}

impl<K: Copy, T: Twin<K>> IntoArgument<Output<K>, OnHost> for &mut [T] {
    fn into_argument(self, _: &mut OnHost) -> Output<K> {
        // SAFETY: the types have the same bits, and the slice is borrowed for the whole launch.
        unsafe { Output::new(self.as_mut_ptr().cast(), self.len()) }
    }
}

/// Lets a borrow of a container be passed as a view of it, or a slice of it, is.
macro_rules! containers {
    ($([$($generics:tt)*] $container:ty, $array:ident, $place:ty, $borrow:expr;)*) => {$(
        impl<$($generics)*> IntoArgument<$array<K>, $place> for $container {
            fn into_argument(self, place: &mut $place) -> $array<K> {
                $borrow(self).into_argument(place)
            }
        }
    )*};
}

containers! {
    ['a, 'b: 'a, K: Copy, T: Twin<K>] &'b DeviceArray<T>, Input, OnGpu<'a>, DeviceView::from;
    ['a, 'b: 'a, K: Copy, T: Twin<K>] &'b mut DeviceArray<T>, Output, OnGpu<'a>, DeviceViewMut::from;
    [K: Copy, T: Twin<K>] &Vec<T>, Input, OnHost, Vec::as_slice;
    [K: Copy, T: Twin<K>] &mut Vec<T>, Output, OnHost, Vec::as_mut_slice;
    [K: Copy, T: Twin<K>] &PinnedBuffer<T>, Input, OnHost, Deref::deref;
    [K: Copy, T: Twin<K>] &mut PinnedBuffer<T>, Output, OnHost, DerefMut::deref_mut;
    [K: Copy, T: Twin<K>, const N: usize] &[T; N], Input, OnHost, <[T; N]>::as_slice;
    [K: Copy, T: Twin<K>, const N: usize] &mut [T; N], Output, OnHost, <[T; N]>::as_mut_slice;
}

/// What may be passed for all of a kernel's `Parameters`: a tuple, or one array alone.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed where the kernel takes `{Parameters}`"
)]
pub trait IntoArguments<Parameters, Place> {
    /// The arguments as the kernel takes them.
    fn into_arguments(self, place: &mut Place) -> Parameters;
}

macro_rules! alone {
    ($([$($bound:tt)*] $array:ty),*) => {$(
        impl<'a, A $($bound)*, Parameter, Place> IntoArguments<(Parameter,), Place> for $array
        where
            Self: IntoArgument<Parameter, Place>,
        {
            fn into_arguments(self, place: &mut Place) -> (Parameter,) {
                (self.into_argument(place),)
            }
        }
    )*};
}

alone!([: ?Sized] &'a A, [: ?Sized] &'a mut A, [] DeviceView<'a, A>, [] DeviceViewMut<'a, A>);

macro_rules! tuples {
    ($($given:ident $taken:ident)*) => {
        #[allow(non_snake_case, unused_variables, clippy::unused_unit)]
        impl<Place, $($given: IntoArgument<$taken, Place>, $taken),*> IntoArguments<($($taken,)*), Place> for ($($given,)*) {
            fn into_arguments(self, place: &mut Place) -> ($($taken,)*) {
                let ($($given,)*) = self;
                ($($given.into_argument(place),)*)
            }
        }
        tuples!(@shorter $($given $taken)*);
    };
    (@shorter) => {};
    (@shorter $given:ident $taken:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A M B N C O D P E Q F R G S H T I U J V K W L X);
