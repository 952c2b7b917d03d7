//! Runs a user's own kernels, on host slices and on device arrays.

use super::gpu::Gpu;
use crate::arrays::{DeviceArray, DeviceView, DeviceViewMut, IntoArgument, OnGpu, OnHost};
use crate::base::{Element, Error, ErrorKind, Result, Wide, same_length, zeroed_vec};
use crate::launch::{BoundLaunch, Source, has_work};
use crate::work::{Adder, Applied, run_on_slices};
use vecadd_device::cpu::Entry;
use vecadd_device::elementwise::{Function, Tuned};
use vecadd_device::{Declaration, Geometry};

/// Runs your own kernels on slices in host memory. Every [`Adder`] has these methods. A GPU must
/// first be given the kernels, with [`with_kernels`](Gpu::with_kernels).
///
/// The `map` methods take a function that `elementwise!` declared, its input arrays, and a tuple of its
/// scalars. They behave as the add's methods do. A panic in the function is an error of the kind
/// [`KernelFault`](crate::ErrorKind::KernelFault), and leaves the output partly written.
///
/// ```
/// use vecadd::{Cpu, KernelOps, Source};
///
/// vecadd_device::elementwise! {
///     fn saxpy(x: f32, y: f32; a: f32) -> f32 {
///         a * x + y
///     }
/// }
///
/// let (cpu, x) = (Cpu::new(), [1.0, 2.0]);
/// let mut y = cpu.map(saxpy, [&x, &[10.0f32, 20.0]], (2.0,))?;
/// cpu.map_in_place(saxpy, [Source::Array(&x), Source::Output], (100.0,), &mut y)?;
/// assert_eq!(y, [112.0, 224.0]);
/// # Ok::<(), vecadd::Error>(())
/// ```
pub trait KernelOps: Adder {
    /// Returns the function's results in a new vector.
    fn map<F: Function<Wide<T>, N>, T: Element, const N: usize>(
        &self,
        function: F,
        inputs: [&[T]; N],
        scalars: F::Scalars,
    ) -> Result<Vec<T>> {
        let mut out = zeroed_vec(common_length(inputs.map(<[T]>::len))?)?;
        self.map_into(function, inputs, scalars, &mut out).map(|()| out)
    }

    /// Writes the function's results to `out`.
    fn map_into<F: Function<Wide<T>, N>, T: Element, const N: usize>(
        &self,
        function: F,
        inputs: [&[T]; N],
        scalars: F::Scalars,
        out: &mut [T],
    ) -> Result<()> {
        self.map_in_place(function, inputs.map(Source::Array), scalars, out)
    }

    /// As [`map_into`](Self::map_into), where `out` is also each input that is [`Source::Output`].
    fn map_in_place<F: Function<Wide<T>, N>, T: Element, const N: usize>(
        &self,
        _function: F,
        inputs: [Source<&[T]>; N],
        scalars: F::Scalars,
        out: &mut [T],
    ) -> Result<()> {
        require_listed::<Tuned<F, N>, T::VecaddInKernel>()?;
        // SAFETY: the operation takes `N` arrays of `T`.
        unsafe { run_on_slices(self, &Applied::<F, T, N>::with(scalars), inputs, out) }
    }

    /// Runs a kernel that `kernel!` declared, and returns when it has ended. The arguments are a tuple,
    /// with a `&[T]` for each `Input`, a `&mut [T]` for each `Output`, and a number for each number.
    ///
    /// A GPU copies all the slices to its memory, and the outputs back. The CPU runs the threads in
    /// turns, on one core. There, an index outside an array, a barrier that only some threads reach, a
    /// race in shared memory or a panic is an error that names the block and the thread.
    ///
    /// ```
    /// use vecadd::{Cpu, Geometry, KernelOps};
    /// use vecadd_device::prelude::*;
    ///
    /// kernel! {
    ///     /// There must be a thread for each element, and no more.
    ///     unsafe fn count_from(thread: Thread, first: usize, out: Output<u64>) {
    ///         // SAFETY: no other thread has this index.
    ///         unsafe { out.set(thread.index(), (first + thread.index()) as u64) }
    ///     }
    /// }
    ///
    /// let mut out = [0u64; 4];
    /// // SAFETY: there is a thread for each element.
    /// unsafe { Cpu::new().launch(count_from, Geometry::line(2, 2), (7, &mut out))? };
    /// assert_eq!(out, [7, 8, 9, 10]);
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    ///
    /// # Safety
    /// The launch meets the conditions that the kernel's documentation states.
    unsafe fn launch<K: Declaration<T>, T>(
        &self,
        _kernel: K,
        geometry: Geometry,
        arguments: impl IntoArgument<K::Arguments, OnHost>,
    ) -> Result<()> {
        require_listed::<K, T>()?;
        // SAFETY: the arrays are borrowed for this call, and the caller guarantees the conditions.
        unsafe {
            self.run_launch_to_end(BoundLaunch::new::<K, T>(
                geometry,
                arguments.into_argument(&mut OnHost),
            ))
        }
    }
}

impl<A: Adder> KernelOps for A {}

/// The methods of [`KernelOps`] on device arrays. They are queued as the add is, so a panic in a kernel
/// is reported by a later call.
impl Gpu {
    /// Queues the function into a new device array. The inputs are all `&DeviceArray`s, or all views.
    pub fn map_arrays<'a, F: Function<Wide<T>, N>, T: Element, const N: usize>(
        &self,
        function: F,
        inputs: [impl Into<DeviceView<'a, T>>; N],
        scalars: F::Scalars,
    ) -> Result<DeviceArray<T>> {
        let inputs = inputs.map(Into::into);
        let mut out = self.new_output(common_length(inputs.map(|view| view.len()))?)?;
        self.map_arrays_into(function, inputs, scalars, &mut out)?;
        Ok(out)
    }

    /// Queues the function into `out`, which is a `&mut DeviceArray` or a mutable view.
    pub fn map_arrays_into<'a, F: Function<Wide<T>, N>, T: Element, const N: usize>(
        &self,
        function: F,
        inputs: [impl Into<DeviceView<'a, T>>; N],
        scalars: F::Scalars,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        self.map_arrays_in_place(
            function,
            inputs.map(|input| Source::Array(input.into())),
            scalars,
            out,
        )
    }

    /// As [`map_arrays_into`](Self::map_arrays_into), where `out` is also each input that is
    /// [`Source::Output`]. The others are views.
    pub fn map_arrays_in_place<'a, F: Function<Wide<T>, N>, T: Element, const N: usize>(
        &self,
        _function: F,
        inputs: [Source<DeviceView<'a, T>>; N],
        scalars: F::Scalars,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        require_listed::<Tuned<F, N>, T::VecaddInKernel>()?;
        // SAFETY: the operation takes `N` arrays of `T`.
        unsafe { self.queue_elementwise(&Applied::<F, T, N>::with(scalars), inputs, out.into()) }
    }

    /// Queues a kernel that `kernel!` declared. The arguments are a tuple, with a `&DeviceArray` or a
    /// view for each `Input`, a mutable one for each `Output`, and a number for each number.
    ///
    /// # Safety
    /// The launch meets the conditions that the kernel's documentation states.
    pub unsafe fn launch_on_arrays<'a, K: Declaration<T>, T>(
        &'a self,
        _kernel: K,
        geometry: Geometry,
        arguments: impl IntoArgument<K::Arguments, OnGpu<'a>>,
    ) -> Result<()> {
        require_listed::<K, T>()?;
        if !has_work(geometry, Some(self.shared().info()))? {
            return Ok(());
        }
        let mut arrays = OnGpu::default();
        let bound = BoundLaunch::new::<K, T>(geometry, arguments.into_argument(&mut arrays));
        // SAFETY: these are all the launch's arrays, and the caller guarantees the kernel's conditions.
        unsafe { self.queue_launches(&[bound], &arrays.0) }
    }
}

/// The CPU could run any type, but a program that passed there would then fail on a GPU.
#[inline]
fn require_listed<K: Declaration<T>, T>() -> Result<()> {
    if const { Entry::of::<K, T>().is_listed } {
        return Ok(());
    }
    let name = if K::NAME.function.is_empty() { K::NAME.kernel } else { K::NAME.function };
    let (element, listed) = (K::NAME.element, K::TYPES.join(", "));
    let error = Error::new(ErrorKind::InvalidPtx, format!("{name} is not declared for {element}"));
    Err(error.note(format!("end its declaration with `types: [{listed}, {element}]`")))
}

fn common_length<const N: usize>(lengths: [usize; N]) -> Result<usize> {
    same_length(["a", "b", "c"].into_iter().zip(lengths))
}
