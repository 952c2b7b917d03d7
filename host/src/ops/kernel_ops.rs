//! A user's own kernels on host slices. Their work is beside that on device arrays, in each one's own file.

use super::add::Adder;
use super::operands::length_of;
use super::results::Results;
use super::{launch, reduce, transform};
use crate::error::Result;
use crate::memory::{InSlices, IntoArguments};
use vecadd_device::tile::{Reduction, Transform};
use vecadd_device::{Declaration, Geometry};

/// Runs your own kernels on slices in host memory. Every [`Adder`] has these methods. A GPU must
/// first be given the kernels, with [`with_kernels`](crate::Gpu::with_kernels).
///
/// A panic in a kernel is an error of the kind [`KernelFault`](crate::ErrorKind::KernelFault), and leaves the outputs
/// partly written.
pub trait KernelOps: Adder {
    /// Runs a function that has `#[transform]`, and returns its results in a new vector, or in a tuple of them.
    ///
    /// The arguments are a tuple, or one array alone. They have a `&[T]` for each array, a `&mut [T]` for one that is
    /// changed in place, a value for each `#[scalar]`, and `a..b` for a `#[range]`. A GPU needs room for a copy of each whole array.
    ///
    /// **The length** is that of the ranges and of the arrays that are not whole, which must all agree. If the function takes only whole arrays,
    /// it is that of the first. For any other length, call [`transform_into`](Self::transform_into), whose outputs then set it.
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
        arguments: impl IntoArguments<F::Arguments, InSlices>,
    ) -> Result<<F::Returned as Results>::Vecs> {
        let arguments = arguments.into_arguments(&mut InSlices);
        // SAFETY: the arguments are borrowed for this call, and the vectors are new.
        let fill = |returned| unsafe { transform::run::<F, T>(self.target(), arguments, returned) };
        F::Returned::new_vecs(length_of::<F, T>(arguments, ())?, fill)
            .map_err(|error| transform::explain::<F, T>(error, arguments))
    }

    /// As [`transform`](Self::transform), with the results written to a `&mut [T]`, or to a tuple of them.
    fn transform_into<F: Transform<T>, T>(
        &self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, InSlices>,
        outputs: impl IntoArguments<F::Returned, InSlices>,
    ) -> Result<()> {
        let (arguments, returned) =
            (arguments.into_arguments(&mut InSlices), outputs.into_arguments(&mut InSlices));
        // SAFETY: all the arrays are borrowed for this call.
        unsafe { transform::run::<F, T>(self.target(), arguments, returned) }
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
    fn reduce<F: Reduction<T, Returned: Results>, T>(
        &self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, InSlices>,
    ) -> Result<Option<<F::Returned as Results>::Values>> {
        // SAFETY: the arrays are borrowed for this call.
        let value =
            unsafe { reduce::run::<F, T>(self.target(), arguments.into_arguments(&mut InSlices)) };
        Ok(value?.map(F::Returned::values))
    }

    /// Reduces each row of a matrix, whose shape is `[rows, columns]`, and returns a vector, or a tuple of them. Each row has the
    /// bits that [`reduce`](Self::reduce) would give it.
    ///
    /// Each range, and each array that is not whole, has the rows one after another. The function needs none, since it can
    /// take its `#[row]` and its `#[column]`.
    ///
    /// ```
    /// use vecadd::{Cpu, KernelOps};
    ///
    /// #[vecadd_device::reduce(|a, b| a + b)]
    /// fn times_vector(entry: i32, #[column] column: usize, vector: &[i32]) -> i32 {
    ///     entry * vector[column]
    /// }
    ///
    /// let matrix = [1, 2, 3, 4, 5, 6];
    /// assert_eq!(Cpu::new().reduce_rows(times_vector, [2, 3], (&matrix, &[100, 10, 1]))?, [123, 456]);
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    fn reduce_rows<F: Reduction<T, Returned: Results>, T>(
        &self,
        _function: F,
        shape: [usize; 2],
        arguments: impl IntoArguments<F::Arguments, InSlices>,
    ) -> Result<<F::Returned as Results>::Vecs> {
        let arguments = arguments.into_arguments(&mut InSlices);
        let area = reduce::area_of_rows::<F, T>(shape, arguments)?;
        // SAFETY: the arguments are borrowed for this call, and the vectors are new.
        F::Returned::new_vecs(area.rows, |returned| unsafe {
            reduce::run_on::<F, T>(self.target(), (arguments, returned), area)
        })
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
        arguments: impl IntoArguments<K::Arguments, InSlices>,
    ) -> Result<()> {
        // SAFETY: the arrays are borrowed for this call, and the caller guarantees the conditions.
        unsafe {
            launch::run::<K, T>(self.target(), geometry, arguments.into_arguments(&mut InSlices))
        }
    }
}

impl<A: Adder> KernelOps for A {}
