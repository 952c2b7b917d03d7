//! What a launch may pass for each parameter of a kernel, so that the compiler checks the arguments.

use super::array::DeviceArray;
use super::view::{DeviceView, DeviceViewMut, Operand};
use crate::base::Element;
use vecadd_device::{Input, Output};

/// A launch on device arrays, and those that it has been passed.
#[derive(Default)]
pub struct OnGpu<'a>(pub(crate) Vec<Operand<'a>>);

/// A launch on host slices.
pub struct OnHost;

/// What may be passed at `Place` for a kernel's `Parameter`: a number for a number, a view or a
/// slice for an array, and a tuple of these for all of its parameters.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed where the kernel takes `{Parameter}`"
)]
pub trait IntoArgument<Parameter, Place> {
    /// The argument as the kernel takes it.
    fn into_argument(self, place: &mut Place) -> Parameter;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl<Place> IntoArgument<$number, Place> for $number {
            fn into_argument(self, _: &mut Place) -> Self {
                self
            }
        }
    )*};
}

numbers!(f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl<'a, 'b: 'a, T: Element> IntoArgument<Input<T::VecaddInKernel>, OnGpu<'a>>
    for DeviceView<'b, T>
{
    fn into_argument(self, launch: &mut OnGpu<'a>) -> Input<T::VecaddInKernel> {
        launch.0.push(self.operand());
        // SAFETY: the launch is told of the array, which then outlives the kernel.
        unsafe { Input::new(self.start().for_kernel(), self.len()) }
    }
}

impl<'a, 'b: 'a, T: Element> IntoArgument<Output<T::VecaddInKernel>, OnGpu<'a>>
    for DeviceViewMut<'b, T>
{
    fn into_argument(self, launch: &mut OnGpu<'a>) -> Output<T::VecaddInKernel> {
        launch.0.push(self.operand());
        // SAFETY: the launch is told of the array, which then outlives the kernel.
        unsafe { Output::new(self.as_view().start().for_kernel(), self.len()) }
    }
}

impl<T: Element> IntoArgument<Input<T::VecaddInKernel>, OnHost> for &[T] {
    fn into_argument(self, _: &mut OnHost) -> Input<T::VecaddInKernel> {
        // SAFETY: the types have the same bits, and the slice is borrowed for the whole launch.
        unsafe { Input::new(self.as_ptr().cast(), self.len()) }
    }
}

impl<T: Element> IntoArgument<Output<T::VecaddInKernel>, OnHost> for &mut [T] {
    fn into_argument(self, _: &mut OnHost) -> Output<T::VecaddInKernel> {
        // SAFETY: the types have the same bits, and the slice is borrowed for the whole launch.
        unsafe { Output::new(self.as_mut_ptr().cast(), self.len()) }
    }
}

/// Lets a borrow of a container be passed as a view of it, or a slice of it, is.
macro_rules! containers {
    ($([$($generics:tt)*] $container:ty, $array:ident, $place:ty, $borrow:expr;)*) => {$(
        impl<$($generics)*> IntoArgument<$array<T::VecaddInKernel>, $place> for $container {
            fn into_argument(self, place: &mut $place) -> $array<T::VecaddInKernel> {
                $borrow(self).into_argument(place)
            }
        }
    )*};
}

containers! {
    ['a, 'b: 'a, T: Element] &'b DeviceArray<T>, Input, OnGpu<'a>, DeviceView::from;
    ['a, 'b: 'a, T: Element] &'b mut DeviceArray<T>, Output, OnGpu<'a>, DeviceViewMut::from;
    [T: Element] &Vec<T>, Input, OnHost, Vec::as_slice;
    [T: Element] &mut Vec<T>, Output, OnHost, Vec::as_mut_slice;
    [T: Element, const N: usize] &[T; N], Input, OnHost, <[T; N]>::as_slice;
    [T: Element, const N: usize] &mut [T; N], Output, OnHost, <[T; N]>::as_mut_slice;
}

macro_rules! tuples {
    ($($given:ident $taken:ident)*) => {
        #[allow(non_snake_case, unused_variables, clippy::unused_unit)]
        impl<Place, $($given: IntoArgument<$taken, Place>, $taken),*> IntoArgument<($($taken,)*), Place> for ($($given,)*) {
            fn into_argument(self, place: &mut Place) -> ($($taken,)*) {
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
