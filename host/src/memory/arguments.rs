//! What a call may pass for each parameter of a kernel. Each kind of array has a trait, for the sake of its error.

use super::array::DeviceArray;
use super::pinned::PinnedBuffer;
use super::view::{DeviceView, DeviceViewMut, Lent};
use arrayvec::ArrayVec;
use std::ops::Range;
use vecadd_device::tile::{Indices, Whole};
use vecadd_device::{Input, MOST_ARGUMENTS, Output, Plain};

/// Stands for a call on device arrays and views that live for `'a`.
#[derive(Default)]
pub struct InArrays<'a>(pub(crate) ArrayVec<Lent<'a>, MOST_ARGUMENTS>);

/// Stands for a call on host slices.
pub struct InSlices;

#[diagnostic::on_unimplemented(
    message = "`{Self}` is passed where the kernel reads a host slice",
    note = "for a device array, call `transform_arrays`, `reduce_arrays` or `launch_on_arrays`",
    note = "for one value that is the same for all elements, give the parameter `#[scalar]`"
)]
pub trait Slice {
    type Element;
    fn slice(self) -> *const [Self::Element];
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is passed where the kernel writes a host slice",
    note = "borrow it with `&mut`, or for a device array call the method that has `_arrays` in its name"
)]
pub trait SliceMut {
    type Element;
    fn slice_mut(self) -> *mut [Self::Element];
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is passed where the kernel reads a device array",
    note = "for a host slice, `upload` it first, or call `transform`, `reduce` or `launch`",
    note = "for one value that is the same for all elements, give the parameter `#[scalar]`"
)]
pub trait View<'a> {
    type Element;
    fn view(self) -> DeviceView<'a, Self::Element>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is passed where the kernel writes a device array",
    note = "borrow it with `&mut`, or for a host slice call the method without `_arrays` in its name"
)]
pub trait ViewMut<'a> {
    type Element;
    fn view_mut(self) -> DeviceViewMut<'a, Self::Element>;
}

macro_rules! slices {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        impl<$($generics)*> Slice for &$container {
            type Element = T;
            fn slice(self) -> *const [T] {
                &self[..]
            }
        }

        impl<$($generics)*> SliceMut for &mut $container {
            type Element = T;
            fn slice_mut(self) -> *mut [T] {
                &mut self[..]
            }
        }
    )*};
}

slices!([T] [T], [T] Vec<T>, [T: Plain] PinnedBuffer<T>, [T, const N: usize] [T; N]);

macro_rules! views {
    ($($kind:ident::$method:ident -> $view:ident for $given:ty;)*) => {$(
        impl<'a, 'b: 'a, T: Plain> $kind<'a> for $given {
            type Element = T;
            fn $method(self) -> $view<'a, T> {
                $view::<'b, T>::from(self)
            }
        }
    )*};
}

views! {
    View::view -> DeviceView for &'b DeviceArray<T>;
    View::view -> DeviceView for DeviceView<'b, T>;
    ViewMut::view_mut -> DeviceViewMut for &'b mut DeviceArray<T>;
    ViewMut::view_mut -> DeviceViewMut for &'b mut DeviceViewMut<'_, T>;
    ViewMut::view_mut -> DeviceViewMut for DeviceViewMut<'b, T>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is passed where the kernel takes `{Parameter}`",
    note = "a value must have its parameter's own type, so convert it first"
)]
pub trait IntoArgument<Parameter, Place> {
    fn into_argument(self, place: &mut Place) -> Parameter;
}

impl<T: Plain, Place> IntoArgument<T, Place> for T {
    fn into_argument(self, _: &mut Place) -> Self {
        self
    }
}

impl<Place> IntoArgument<Indices, Place> for Range<usize> {
    fn into_argument(self, _: &mut Place) -> Indices {
        Indices { start: self.start, len: self.len() }
    }
}

impl<T: Plain, A: Slice<Element = T>> IntoArgument<Input<T>, InSlices> for A {
    fn into_argument(self, _: &mut InSlices) -> Input<T> {
        let slice = self.slice();
        // SAFETY: the slice is borrowed for the whole call.
        unsafe { Input::new(slice.cast(), slice.len()) }
    }
}

impl<T: Plain, A: SliceMut<Element = T>> IntoArgument<Output<T>, InSlices> for A {
    fn into_argument(self, _: &mut InSlices) -> Output<T> {
        let slice = self.slice_mut();
        // SAFETY: the slice is borrowed mutably for the whole call.
        unsafe { Output::new(slice.cast(), slice.len()) }
    }
}

impl<'a, T: Plain, A: View<'a, Element = T>> IntoArgument<Input<T>, InArrays<'a>> for A {
    fn into_argument(self, call: &mut InArrays<'a>) -> Input<T> {
        let view = self.view();
        call.0.push(view.lent());
        // SAFETY: the call is told of the array, which then outlives the kernel.
        unsafe { Input::new(view.start().for_kernel(), view.len()) }
    }
}

impl<'a, T: Plain, A: ViewMut<'a, Element = T>> IntoArgument<Output<T>, InArrays<'a>> for A {
    fn into_argument(self, call: &mut InArrays<'a>) -> Output<T> {
        let view = self.view_mut();
        call.0.push(view.lent());
        // SAFETY: the call is told of the array, which then outlives the kernel.
        unsafe { Output::new(view.as_view().start().for_kernel(), view.len()) }
    }
}

impl<T: Plain, A: Slice<Element = T>> IntoArgument<Whole<T>, InSlices> for A {
    fn into_argument(self, call: &mut InSlices) -> Whole<T> {
        Whole::of(self.into_argument(call))
    }
}

impl<'a, T: Plain, A: View<'a, Element = T>> IntoArgument<Whole<T>, InArrays<'a>> for A {
    fn into_argument(self, call: &mut InArrays<'a>) -> Whole<T> {
        Whole::of(self.into_argument(call))
    }
}

/// What may be passed for all of a kernel's `Parameters`: a tuple, or one array or range alone. `Place` is [`InSlices`] or
/// [`InArrays`]. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is passed where the kernel takes `{Parameters}`"
)]
pub trait IntoArguments<Parameters, Place>: Sealed<Parameters, Place> {}

/// An implementation elsewhere could give a kernel arrays that the call has not borrowed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is passed where the kernel takes `{Parameters}`"
)]
pub trait Sealed<Parameters, Place> {
    fn into_arguments(self, place: &mut Place) -> Parameters;
}

impl<A: Sealed<Parameters, Place>, Parameters, Place> IntoArguments<Parameters, Place> for A {}

macro_rules! alone {
    ($([$($bound:tt)*] $array:ty),*) => {$(
        impl<'a, A $($bound)*, Parameter, Place> Sealed<(Parameter,), Place> for $array
        where
            Self: IntoArgument<Parameter, Place>,
        {
            fn into_arguments(self, place: &mut Place) -> (Parameter,) {
                (self.into_argument(place),)
            }
        }
    )*};
}

alone!([: ?Sized] &'a A, [: ?Sized] &'a mut A, [] DeviceView<'a, A>, [] DeviceViewMut<'a, A>, [] Range<A>);

macro_rules! tuples {
    ($($given:ident $taken:ident)*) => {
        #[allow(non_snake_case, unused_variables, clippy::unused_unit)]
        impl<Place, $($given: IntoArgument<$taken, Place>, $taken),*> Sealed<($($taken,)*), Place> for ($($given,)*) {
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
