//! Runs and verifies a function with `#[transform]`.

use super::gpu::Gpu;
use super::results::Results;
use super::tiled::{gpu_of, if_whole, length_of, require_listed, with_copies};
use crate::arrays::{IntoArguments, OnGpu, OnHost};
use crate::base::{Result, catch_panic};
use crate::verifier::{Differences, find_differences, ulps_between};
use crate::work::{Engine, Synced, Transformed};
use std::ops::Range;
use vecadd_device::tiled::{Operand, Transform, Transforming};

/// # Safety
/// The arrays are slices in host memory, and those that are written are exclusive.
pub(super) unsafe fn on_slices<F: Transform<T>, T>(
    engine: &(impl Engine + ?Sized),
    arguments: F::Arguments,
    returned: F::Returned,
) -> Result<()> {
    require_listed::<Transforming<F>, T>()?;
    let len = length_of::<F, T>(arguments, returned)?;
    // SAFETY: the caller guarantees the slices, whose lengths have been checked. The copies outlive the work.
    unsafe {
        let (arguments, _copies) = match gpu_of(engine) {
            Some(gpu) => with_copies(gpu, arguments, if_whole)?,
            None => (arguments, Vec::new()),
        };
        let operation = Transformed::<F, T>(Synced::new((arguments, returned)));
        engine.run(&operation, operation.operands(len))
    }
}

impl Gpu {
    /// Queues [`transform`](crate::KernelOps::transform) on device arrays or views, and returns new arrays.
    pub fn transform_arrays<'a, F: Transform<T, Returned: Results>, T>(
        &'a self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, OnGpu<'a>>,
    ) -> Result<<F::Returned as Results>::Arrays> {
        let mut launch = OnGpu::default();
        let arguments = arguments.into_arguments(&mut launch);
        F::Returned::new_arrays(
            self,
            length_of::<F, T>(arguments, ())?,
            launch,
            |returned, launch| {
                // SAFETY: the launch has been told of all these arrays.
                unsafe { self.queue_transform::<F, T>(arguments, returned, launch) }
            },
        )
    }

    /// Queues [`transform_into`](crate::KernelOps::transform_into) on device arrays or views.
    pub fn transform_arrays_into<'a, F: Transform<T>, T>(
        &'a self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, OnGpu<'a>>,
        outputs: impl IntoArguments<F::Returned, OnGpu<'a>>,
    ) -> Result<()> {
        let mut launch = OnGpu::default();
        let (arguments, returned) =
            (arguments.into_arguments(&mut launch), outputs.into_arguments(&mut launch));
        // SAFETY: the launch has been told of all these arrays.
        unsafe { self.queue_transform::<F, T>(arguments, returned, launch) }
    }

    /// # Safety
    /// The arrays are those that `launch` has borrowed.
    unsafe fn queue_transform<F: Transform<T>, T>(
        &self,
        arguments: F::Arguments,
        returned: F::Returned,
        launch: OnGpu,
    ) -> Result<()> {
        require_listed::<Transforming<F>, T>()?;
        let operation = Transformed::<F, T>(Synced::new((arguments, returned)));
        let operands = operation.operands(length_of::<F, T>(arguments, returned)?);
        // SAFETY: the borrows make the operands valid.
        unsafe {
            self.queue_operation(
                &operation,
                &self.valid_launch().default_for_same_gpu(),
                operands,
                &launch.0,
            )
        }
    }
}

/// Checks what a function with `#[transform]` has written, against that function on the CPU, one element at a time.
///
/// `arguments` are those of the call, with each array as it was before. `written` has the arrays that were changed in
/// place, and then the results. All are shared borrows. Bits are compared as by [`verify_map`](crate::verify_map), number by
/// number. With several arrays, a [`Difference`](crate::Difference) has a tuple.
///
/// ```
/// #[vecadd_device::transform]
/// fn split(x: u32) -> (u16, bool) {
///     (x as u16, x > 0xffff)
/// }
///
/// let found = vecadd::verify_transform(split, &[7, 1 << 16], (&[7u16, 0], &[false, false]))?;
/// assert_eq!(found.to_string(), "element 1 is (0, false), not (0, true); 1 wrong in all");
/// # Ok::<(), vecadd::Error>(())
/// ```
pub fn verify_transform<F: Transform<T, Outputs: Results>, T>(
    function: F,
    arguments: impl IntoArguments<<F::Arguments as Operand>::ReadOnly, OnHost>,
    written: impl IntoArguments<<F::Outputs as Operand>::ReadOnly, OnHost>,
) -> Result<Differences<<F::Outputs as Results>::Values>> {
    verify_transform_within(0, function, arguments, written)
}

/// As [`verify_transform`], where each float may be off by `ulps` [units in the last place](crate::verify_map_within).
/// Integers and `bool`s must still be equal.
pub fn verify_transform_within<F: Transform<T, Outputs: Results>, T>(
    ulps: u32,
    _function: F,
    arguments: impl IntoArguments<<F::Arguments as Operand>::ReadOnly, OnHost>,
    written: impl IntoArguments<<F::Outputs as Operand>::ReadOnly, OnHost>,
) -> Result<Differences<<F::Outputs as Results>::Values>> {
    let (arguments, written) =
        (arguments.into_arguments(&mut OnHost), written.into_arguments(&mut OnHost));
    let (len, both) = (length_of::<F, T>(arguments, written)?, Synced::new((arguments, written)));
    let expected_and_got = |i| {
        // SAFETY: the slices are borrowed for this call, and have this element.
        let (items, got) = unsafe { both.get().at(i) };
        [F::value(items, i), got].map(F::Outputs::values)
    };
    let is_equal = |range: Range<usize>| {
        range.map(expected_and_got).all(|[x, y]| ulps_between::<_, false>(x, y) == 0)
    };
    catch_panic(|| {
        find_differences(ulps, len, &is_equal, &expected_and_got, ulps_between::<_, false>)
    })
}
