//! Runs a user's own kernels, on host slices and on device arrays.

use super::gpu::Gpu;
use super::reduce::{self, Reduced};
use super::results::Results;
use super::tiled::{length_of, require_listed};
use super::transform;
use crate::arrays::{DeviceArray, DeviceView, DeviceViewMut, IntoArguments, OnGpu, OnHost};
use crate::base::{Element, Result, Wide, same_length, zeroed_vec};
use crate::launch::{BoundLaunch, Source, has_work};
use crate::work::{Adder, Applied, run_on_slices};
use vecadd_device::elementwise::{Function, Tuned};
use vecadd_device::tiled::{Reduction, Transform};
use vecadd_device::{Declaration, Geometry, Plain};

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

    /// Runs a function that has `#[transform]`, and returns its results in a new vector, or in a tuple of them.
    ///
    /// The arguments are a tuple, or one array alone. They have a `&[T]` for each array, a `&mut [T]` for one that is
    /// changed in place, and a value for each `#[scalar]`. All arrays have one length, except those that the function takes
    /// whole. If it takes only those, the first gives the length. A GPU needs room for a copy of each whole array.
    ///
    /// ```
    /// use vecadd::{Cpu, KernelOps};
    ///
    /// #[vecadd_device::transform]
    /// fn withdraw(balance: &mut u64, amount: u32, #[scalar] fee: u64) -> bool {
    ///     let rest = balance.checked_sub(u64::from(amount) + fee);
    ///     rest.map(|rest| *balance = rest).is_some()
    /// }
    ///
    /// let mut balances = [100, 10];
    /// let is_paid = Cpu::new().transform(withdraw, (&mut balances, &[20, 20], 1))?;
    /// assert_eq!((balances, is_paid), ([79, 10], vec![true, false]));
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    fn transform<F: Transform<T, Returned: Results>, T>(
        &self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, OnHost>,
    ) -> Result<<F::Returned as Results>::Vecs> {
        let arguments = arguments.into_arguments(&mut OnHost);
        // SAFETY: the arguments are borrowed for this call, and the vectors are new.
        let fill = |returned| unsafe { transform::on_slices::<F, T>(self, arguments, returned) };
        F::Returned::new_vecs(length_of::<F, T>(arguments, ())?, fill)
    }

    /// As [`transform`](Self::transform), with the results written to a `&mut [T]`, or to a tuple of them.
    fn transform_into<F: Transform<T>, T>(
        &self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, OnHost>,
        outputs: impl IntoArguments<F::Returned, OnHost>,
    ) -> Result<()> {
        let (arguments, returned) =
            (arguments.into_arguments(&mut OnHost), outputs.into_arguments(&mut OnHost));
        // SAFETY: all the arrays are borrowed for this call.
        unsafe { transform::on_slices::<F, T>(self, arguments, returned) }
    }

    /// Runs a function that has `#[reduce]`, with arguments as for [`transform`](Self::transform). With no elements, there
    /// is no result. The CPU and every GPU give the same bits, so each verifies the other.
    ///
    /// ```
    /// use vecadd::{Cpu, KernelOps};
    ///
    /// #[vecadd_device::reduce(Ord::max)]
    /// fn widest_gap(a: i32, b: i32) -> u32 {
    ///     a.abs_diff(b)
    /// }
    ///
    /// assert_eq!(Cpu::new().reduce(widest_gap, (&[1, 5], &[2, -5]))?, Some(10));
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    fn reduce<F: Reduction<T, Value: Plain>, T>(
        &self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, OnHost>,
    ) -> Result<Option<Reduced<F, T>>> {
        // SAFETY: the arrays are borrowed for this call.
        unsafe { reduce::on_slices::<F, T>(self, arguments.into_arguments(&mut OnHost)) }
    }

    /// Runs a kernel that `kernel!` declared, and returns when it has ended. The arguments are a tuple,
    /// with a `&[T]` for each `Input`, a `&mut [T]` for each `Output`, and a value for each other parameter.
    ///
    /// A GPU copies all the slices to its memory, and the outputs back. The CPU runs the threads in
    /// turns, on one core. There, an index outside an array, a barrier or a shuffle that only some threads
    /// reach, a race in shared memory, a full stack or a panic is an error that names the block and the thread.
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
        arguments: impl IntoArguments<K::Arguments, OnHost>,
    ) -> Result<()> {
        require_listed::<K, T>()?;
        // SAFETY: the arrays are borrowed for this call, and the caller guarantees the conditions.
        unsafe {
            self.run_launch_to_end(BoundLaunch::new::<K, T>(
                geometry,
                arguments.into_arguments(&mut OnHost),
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
    /// view for each `Input`, a mutable one for each `Output`, and a value for each other parameter.
    ///
    /// # Safety
    /// The launch meets the conditions that the kernel's documentation states.
    pub unsafe fn launch_on_arrays<'a, K: Declaration<T>, T>(
        &'a self,
        _kernel: K,
        geometry: Geometry,
        arguments: impl IntoArguments<K::Arguments, OnGpu<'a>>,
    ) -> Result<()> {
        require_listed::<K, T>()?;
        if !has_work(geometry, Some(self.shared().info()))? {
            return Ok(());
        }
        let mut arrays = OnGpu::default();
        let bound = BoundLaunch::new::<K, T>(geometry, arguments.into_arguments(&mut arrays));
        // SAFETY: these are all the launch's arrays, and the caller guarantees the kernel's conditions.
        unsafe { self.queue_launches(&[bound], &arrays.0) }
    }
}

fn common_length<const N: usize>(lengths: [usize; N]) -> Result<usize> {
    same_length(["a", "b", "c"].into_iter().zip(lengths))
}
