//! Runs a function with `#[transform]`.

use super::operands::{blame_length, if_whole, length_of, require_listed, with_copies};
use super::results::Results;
use crate::backend::{Backend, Handle, Target};
use crate::base::{DevicePointer, HostPointer, Pointer};
use crate::cpu::{Cpu, Synced, transform_range};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::launch::{BoundLaunch, LaunchContext, Load, Operands, Operation, Shape, ValidLaunch};
use crate::memory::{InArrays, IntoArguments};
use duplicate::duplicate_item;
use vecadd_device::cpu::Entry;
use vecadd_device::tile::{General, Operand, Paired, Plan, Spread, Transform, Tuned};
use vecadd_device::{Arguments, Extent};

#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend])]
impl Each {
    /// Queues [`transform`](crate::KernelOps::transform) on device arrays or views, and returns new arrays.
    pub fn transform_arrays<'a, F: Transform<T, Returned: Results>, T>(
        &'a self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, InArrays<'a>>,
    ) -> Result<<F::Returned as Results>::Arrays> {
        let mut call = InArrays::default();
        let arguments = arguments.into_arguments(&mut call);
        // SAFETY: the target has all the arrays, and the new ones are exclusive.
        let fill = |returned, call: InArrays| unsafe {
            run::<F, T>(self.target_for(&call.0)?, arguments, returned)
        };
        F::Returned::new_arrays(self, length_of::<F, T>(arguments, ())?, call, fill)
            .map_err(|error| explain::<F, T>(error, arguments))
    }

    /// Queues [`transform_into`](crate::KernelOps::transform_into) on device arrays or views.
    pub fn transform_arrays_into<'a, F: Transform<T>, T>(
        &'a self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, InArrays<'a>>,
        outputs: impl IntoArguments<F::Returned, InArrays<'a>>,
    ) -> Result<()> {
        let mut call = InArrays::default();
        let (arguments, returned) =
            (arguments.into_arguments(&mut call), outputs.into_arguments(&mut call));
        // SAFETY: the target has all the arrays.
        unsafe { run::<F, T>(self.target_for(&call.0)?, arguments, returned) }
    }
}

/// For a call that makes its own outputs.
pub(super) fn explain<F: Transform<T>, T>(error: Error, arguments: F::Arguments) -> Error {
    blame_length::<F, T>(
        error,
        arguments,
        "for another length, give it a `#[range]`, or pass outputs of that length to a method that ends in `_into`",
    )
}

/// # Safety
/// The arrays are borrowed, and are where the target has its arrays. One that is written is exclusive, or is also an
/// argument that is not whole.
#[inline]
pub(super) unsafe fn run<F: Transform<T>, T>(
    target: Target,
    arguments: F::Arguments,
    returned: F::Returned,
) -> Result<()> {
    require_listed::<Tuned<F>, T>()?;
    let len = length_of::<F, T>(arguments, returned)?;
    // SAFETY: the caller guarantees the arrays, whose lengths have been checked. The copies outlive the work.
    unsafe {
        let (arguments, _copies) = match target {
            Target::Pipeline(gpu) => with_copies(gpu, arguments, if_whole)?,
            _ => (arguments, Vec::new()),
        };
        let operation = Transformed::<F, T>::new(arguments, returned);
        target.run(&operation, operation.operands(len))
    }
}

/// Whole arrays are not among its operands. They stay where they are, which must be memory that the work's processor reaches.
pub(super) struct Transformed<F: Transform<T>, T>(Synced<(F::Arguments, F::Returned)>);

impl<F: Transform<T>, T> Transformed<F, T> {
    pub fn new(arguments: F::Arguments, returned: F::Returned) -> Self {
        Self(Synced::new((arguments, returned)))
    }

    #[inline(always)]
    pub fn operands(&self, len: usize) -> Operands<DevicePointer> {
        let (arguments, returned) = self.0.get();
        Operands::new(arguments, F::outputs(arguments, returned), len)
    }

    /// The arguments for a launch on these operands. Only a launch, which is `unsafe`, can use them.
    #[inline(always)]
    pub fn moved_to(&self, operands: &Operands<DevicePointer>) -> (F::Arguments, F::Returned) {
        let outputs = operands.outputs();
        let mut starts =
            operands.inputs().iter().chain(&outputs[outputs.len() - F::Returned::COUNT..]);
        let place = &mut |array: Extent| match array.is_whole {
            true => (array.start, array.len),
            false => (starts.next().map_or(0, |start| start.address()), operands.len),
        };
        // SAFETY: whoever launches a kernel on these guarantees that the operands are valid.
        unsafe { self.0.get().map_arrays(place) }
    }
}

impl<F: Transform<T>, T> Operation for Transformed<F, T> {
    fn bind(
        &self,
        launch: &ValidLaunch,
        operands: &Operands<DevicePointer>,
        context: LaunchContext,
    ) -> Result<BoundLaunch> {
        let (arguments, returned) = self.moved_to(operands);
        let mut plan = Plan::new::<F, T>(arguments, returned, operands.first, operands.len);
        let (row_bytes, mut whole_bytes) =
            (<(F::Arguments, F::Outputs)>::LANES * F::Arguments::BYTES, 0);
        arguments.for_each(&mut |argument| {
            whole_bytes +=
                argument.extent.filter(|it| it.is_whole).map_or(0, |it| it.len * it.element_size);
        });
        let entries = const {
            &[
                Entry::for_gpu::<Tuned<F>, T>(),
                Entry::for_gpu::<Paired<F>, T>(),
                Entry::for_gpu::<General<F>, T>(),
                Entry::for_gpu::<Spread<F>, T>(),
            ]
        };
        let (shape, geometry) = launch.fit_transform(
            &mut plan,
            Load { len: operands.len, row_bytes, whole_bytes },
            entries,
            context,
        )?;
        let bound = BoundLaunch::of_shape::<Tuned<F>, T>(
            &entries[shape as usize],
            geometry,
            (arguments, returned, plan),
        );
        Ok(if shape == Shape::Any { bound.with_threads(operands.len) } else { bound })
    }

    unsafe fn run_on_cpu(
        &self,
        Operands { first, len, .. }: Operands<HostPointer>,
        streaming: bool,
    ) {
        let (arguments, returned) = self.0.get();
        // SAFETY: the caller guarantees that this part of the arrays is valid.
        unsafe {
            transform_range::<F, T>(
                arguments,
                F::outputs(arguments, returned),
                first..first + len,
                streaming,
            )
        }
    }
}
