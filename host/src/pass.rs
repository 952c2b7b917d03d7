//! Launches of any declared kernel, on a GPU or on the CPU, with arguments that the compiler checks.

use crate::call::Call;
use crate::element::Element;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::launch::{Launch, ValidLaunch};
use crate::view::{DeviceView, DeviceViewMut, Operand};
use vecadd_device::{Declaration, Geometry, Input, Output};

/// The arrays of one launch on a GPU.
#[derive(Default)]
pub struct OnGpu<'a>(Vec<Operand<'a>>);

/// A launch on the CPU.
pub struct OnCpu;

/// What may be passed at `Place` for a kernel's `Parameter`: a number for a number, a view or a
/// slice for an array, and a tuple of these for all of its parameters.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed where the kernel takes `{Parameter}`"
)]
pub trait Pass<Parameter, Place> {
    /// The argument as the kernel takes it.
    fn pass(self, place: &mut Place) -> Parameter;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl<Place> Pass<$number, Place> for $number {
            fn pass(self, _: &mut Place) -> Self {
                self
            }
        }
    )*};
}

numbers!(f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl<'a, 'b: 'a, T: Element> Pass<Input<T::VecaddInKernel>, OnGpu<'a>> for DeviceView<'b, T> {
    fn pass(self, launch: &mut OnGpu<'a>) -> Input<T::VecaddInKernel> {
        launch.0.push(self.operand());
        // SAFETY: the launch is told of the array, which then outlives the kernel.
        unsafe { Input::new(self.start().for_kernel(), self.len()) }
    }
}

impl<'a, 'b: 'a, T: Element> Pass<Output<T::VecaddInKernel>, OnGpu<'a>> for DeviceViewMut<'b, T> {
    fn pass(self, launch: &mut OnGpu<'a>) -> Output<T::VecaddInKernel> {
        launch.0.push(self.operand());
        // SAFETY: the launch is told of the array, which then outlives the kernel.
        unsafe { Output::new(self.as_view().start().for_kernel(), self.len()) }
    }
}

impl<T: Element> Pass<Input<T::VecaddInKernel>, OnCpu> for &[T] {
    fn pass(self, _: &mut OnCpu) -> Input<T::VecaddInKernel> {
        // SAFETY: the types have the same bits, and the slice is borrowed for the whole launch.
        unsafe { Input::new(self.as_ptr().cast(), self.len()) }
    }
}

impl<T: Element> Pass<Output<T::VecaddInKernel>, OnCpu> for &mut [T] {
    fn pass(self, _: &mut OnCpu) -> Output<T::VecaddInKernel> {
        // SAFETY: the types have the same bits, and the slice is borrowed for the whole launch.
        unsafe { Output::new(self.as_mut_ptr().cast(), self.len()) }
    }
}

macro_rules! tuples {
    ($($given:ident $taken:ident)*) => {
        #[allow(non_snake_case, unused_variables, clippy::unused_unit)]
        impl<Place, $($given: Pass<$taken, Place>, $taken),*> Pass<($($taken,)*), Place> for ($($given,)*) {
            fn pass(self, place: &mut Place) -> ($($taken,)*) {
                let ($($given,)*) = self;
                ($($given.pass(place),)*)
            }
        }
        tuples!(@shorter $($given $taken)*);
    };
    (@shorter) => {};
    (@shorter $given:ident $taken:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A M B N C O D P E Q F R G S H T I U J V K W L X);

fn as_launch(Geometry { grid, block }: Geometry) -> Launch {
    Launch::default().grid(grid).block(block)
}

/// Queues a kernel on the handle's queue. The GPU's PTX must have its entry.
///
/// # Safety
/// The launch meets the conditions that the kernel's documentation states.
pub unsafe fn launch<'a, K: Declaration<T>, T>(
    gpu: &'a Gpu,
    _kernel: K,
    geometry: Geometry,
    arguments: impl Pass<K::Arguments, OnGpu<'a>>,
) -> Result<()> {
    ValidLaunch::new(as_launch(geometry), Some(gpu.device().info()))?;
    let mut arrays = OnGpu::default();
    let call = Call::new::<K, T>(geometry, arguments.pass(&mut arrays));
    // SAFETY: these are all the call's arrays, and the caller guarantees the kernel's conditions.
    unsafe { gpu.queue_calls(&[call], &arrays.0) }
}

/// Runs a kernel's own code on the CPU, one thread after another.
///
/// # Safety
/// The launch meets the conditions that the kernel's documentation states.
pub unsafe fn launch_on_cpu<K: Declaration<T>, T>(
    _kernel: K,
    geometry: Geometry,
    arguments: impl Pass<K::Arguments, OnCpu>,
) -> Result<()> {
    ValidLaunch::new(as_launch(geometry), None)?;
    // SAFETY: the slices outlive this call, and the caller guarantees the kernel's conditions.
    unsafe { Call::new::<K, T>(geometry, arguments.pass(&mut OnCpu)).run_on_cpu() };
    Ok(())
}
