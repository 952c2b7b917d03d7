//! A function with `#[transform]`, and its arguments, as an operation.

use super::operation::Operation;
use crate::base::{DevicePointer, HostPointer, Pointer, Result};
use crate::cpu::built_for_this_processor;
use crate::launch::{BoundLaunch, LaunchContext, Operands, ValidLaunch};
use vecadd_device::tiled::{Operand, Sink, Transform, Transforming};
use vecadd_device::{Arguments, Extent};

/// Arguments that several threads use at once.
#[derive(Clone, Copy)]
pub struct Synced<A>(A);

// SAFETY: they are plain values and addresses. Whatever uses the memory is `unsafe`, and rules out races itself.
unsafe impl<A: Arguments> Sync for Synced<A> {}

impl<A: Arguments> Synced<A> {
    pub fn new(arguments: A) -> Self {
        Self(arguments)
    }

    #[inline(always)]
    pub fn get(&self) -> A {
        self.0
    }
}

/// Each array among the arguments.
pub fn extents(arguments: impl Arguments) -> Vec<Extent> {
    let mut found = Vec::new();
    arguments.for_each(&mut |argument| found.extend(argument.extent));
    found
}

/// Its operands are its own [`operands`](Self::operands), or a part or a copy of them. Whole arrays are not among those:
/// they stay where they are, which must be memory that the work's processor reaches.
pub struct Transformed<F: Transform<T>, T>(pub Synced<(F::Arguments, F::Returned)>);

impl<F: Transform<T>, T> Transformed<F, T> {
    pub fn operands<P: Pointer>(&self, len: usize) -> Operands<P> {
        let (arguments, returned) = self.0.get();
        let mut inputs = extents(arguments);
        inputs.retain(|array| !array.is_whole);
        Operands::mixed(&inputs, &extents(F::outputs(arguments, returned)), len)
    }
}

impl<F: Transform<T>, T> Operation for Transformed<F, T> {
    fn bind(
        &self,
        launch: &ValidLaunch,
        operands: Operands<DevicePointer>,
        context: LaunchContext,
    ) -> Result<BoundLaunch> {
        let (Operands { first, len, .. }, outputs) = (operands, operands.outputs());
        let mut starts =
            operands.inputs().iter().chain(&outputs[outputs.len() - F::Returned::COUNT..]);
        let place = &mut |array: Extent| match array.is_whole {
            true => (array.start, array.len),
            false => (starts.next().map_or(0, |start| start.address()), len),
        };
        // SAFETY: whoever launches a kernel on these guarantees that the operands are valid.
        let (arguments, returned) = unsafe { self.0.get().map_arrays(place) };
        let span = Transforming::<F>::span(
            arguments,
            returned,
            first,
            len,
            context.is_backwards,
            context.handover,
        );
        Ok(BoundLaunch::new::<Transforming<F>, T>(
            launch.fit_tiles(span.tiles),
            (arguments, returned, span),
        ))
    }

    unsafe fn run_on_cpu(&self, Operands { first, len, .. }: Operands<HostPointer>, _: bool) {
        built_for_this_processor(
            #[inline(always)]
            || {
                let (arguments, returned) = self.0.get();
                let outputs = F::outputs(arguments, returned);
                for i in first..first + len {
                    // SAFETY: the caller guarantees that this part of the arrays is valid.
                    unsafe { outputs.write(i, F::value(arguments.at(i), i)) };
                }
            },
        );
    }
}
