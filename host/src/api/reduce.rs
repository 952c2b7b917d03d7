//! Runs a function with `#[reduce]`.

use super::gpu::Gpu;
use super::results::on_host;
use super::tiled::{gpu_of, if_whole, length_of, require_listed, with_copies};
use crate::arrays::{DeviceView, DeviceViewMut, IntoArguments, OnGpu, Operand};
use crate::base::{DevicePointer, Error, ErrorKind, Pointer, Result, catch_panic};
use crate::cpu::pairwise;
use crate::launch::BoundLaunch;
use crate::work::{Engine, reduce_on_cpu};
use vecadd_device::hopper::Handover;
use vecadd_device::tiled::{self, Reducing, Reduction, Round, Totals};
use vecadd_device::{Input, Output, Plain};

/// Of the scratch memory for each round's values, so that they are read in packs. Any one value fits in it.
const ALIGNMENT: usize = 256;
/// Host slices go through a GPU in pieces of at most this size.
const PIECE_BYTES: usize = 256 << 20;

/// A reduction's value, as the host's type.
pub type Reduced<F, T> = <<F as tiled::PerElement<T>>::Value as Plain>::VecaddOnHost;

/// # Safety
/// The arrays are slices in host memory.
pub(super) unsafe fn on_slices<F: Reduction<T, Value: Plain>, T>(
    engine: &(impl Engine + ?Sized),
    arguments: F::Arguments,
) -> Result<Option<Reduced<F, T>>> {
    require_listed::<Reducing<F>, T>()?;
    let len = length_of::<F, T>(arguments, ())?;
    // SAFETY: the caller guarantees the slices, whose lengths have been checked.
    let value = unsafe {
        match gpu_of(engine) {
            Some(gpu) => gpu.reduce_in_pieces::<F, T>(arguments, len),
            None => reduce_on_cpu::<F, T>(arguments, len),
        }
    };
    Ok(value?.map(on_host))
}

impl Gpu {
    /// [`reduce`](crate::KernelOps::reduce) on device arrays or views. It waits for the result.
    pub fn reduce_arrays<'a, F: Reduction<T, Value: Plain>, T>(
        &'a self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, OnGpu<'a>>,
    ) -> Result<Option<Reduced<F, T>>> {
        require_listed::<Reducing<F>, T>()?;
        let mut launch = OnGpu::default();
        let arguments = arguments.into_arguments(&mut launch);
        let len = length_of::<F, T>(arguments, ())?;
        // SAFETY: the launch has been told of all these arrays, which have that length.
        Ok(unsafe { self.await_reduction::<F, T>(arguments, 0, len, launch.0)? }.map(on_host))
    }

    /// Queues the reduction into `out`, which has one element. With no elements, that stays as it was.
    ///
    /// The queue keeps memory for the partial results: one for every few thousand elements, and at least 8 KiB.
    /// A reduction that is captured in a graph gets such memory of its own, for as long as that graph can run.
    pub fn reduce_arrays_into<'a, F: Reduction<T, Value: Plain>, T>(
        &'a self,
        _function: F,
        arguments: impl IntoArguments<F::Arguments, OnGpu<'a>>,
        out: impl Into<DeviceViewMut<'a, Reduced<F, T>>>,
    ) -> Result<()> {
        require_listed::<Reducing<F>, T>()?;
        let (mut launch, out) = (OnGpu::default(), out.into());
        if out.len() != 1 {
            let message = format!(
                "the result of {} is one element, and the output has {}",
                F::NAME.function,
                out.len()
            );
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let arguments = arguments.into_arguments(&mut launch);
        let len = length_of::<F, T>(arguments, ())?;
        self.queue().lend_scratch(room_for::<F, T>(len), |room| {
            let arrays = [&launch.0[..], &[room.operand(), out.operand()]].concat();
            // SAFETY: these are all the arrays, and the room is as large as that length needs.
            unsafe {
                self.queue_rounds::<F, T>(
                    arguments,
                    0,
                    len,
                    room.as_view().start(),
                    out.as_view().start(),
                    &arrays,
                )
            }
        })
    }

    /// # Safety
    /// The arguments are device memory within `arrays`, and have `len` elements.
    unsafe fn await_reduction<F: Reduction<T, Value: Plain>, T>(
        &self,
        arguments: F::Arguments,
        first: usize,
        len: usize,
        arrays: Vec<Operand>,
    ) -> Result<Option<F::Value>> {
        self.queue().stream().require_waitable()?;
        self.queue().lend_scratch(ALIGNMENT + room_for::<F, T>(len), |room| {
            let (mut value, out) = ([vecadd_device::plain::zero()], room.as_view().start());
            let arrays = [&arrays[..], &[room.operand()]].concat();
            // SAFETY: the caller guarantees the arguments. The room has the result, and then what that length needs.
            // It is aligned, and is read only if the result has been written.
            unsafe {
                self.queue_rounds::<F, T>(
                    arguments,
                    first,
                    len,
                    out.offset(ALIGNMENT),
                    out,
                    &arrays,
                )?;
                let result = room.as_view().cast().view(..1)?;
                (len > 0).then(|| result.download_into(&mut value).map(|()| value[0])).transpose()
            }
        })
    }

    /// # Safety
    /// The arguments have `len` elements, `room` is aligned and has [`room_for`] them, and `out` has a value. All of that
    /// is within `arrays`.
    unsafe fn queue_rounds<'a, F: Reduction<T, Value: Plain>, T>(
        &'a self,
        arguments: F::Arguments,
        first: usize,
        len: usize,
        mut room: DevicePointer,
        out: DevicePointer,
        arrays: &[Operand<'a>],
    ) -> Result<()> {
        let (mut launches, mut previous, handover) = (Vec::new(), None, self.handover());
        for count in counts::<F, T>(len) {
            let to = if count == 1 { out } else { room }.for_kernel();
            room = room.offset(room_of_round::<F::Value>(count));
            // SAFETY: the caller guarantees the memory, of which each round has a part to itself.
            let (written, to_read) = unsafe { (Output::new(to, count), Input::new(to, count)) };
            launches.push(match previous.replace(to_read) {
                None => round::<F, T>(arguments, first, len, written, handover),
                Some(values) => {
                    round::<Totals<F>, T>((values,), 0, values.len(), written, handover)
                }
            });
        }
        // SAFETY: each launch was planned for its arrays.
        unsafe { self.queue_launches(&launches, arrays) }
    }

    /// # Safety
    /// The arrays are slices in host memory, and all but the whole ones have `len` elements.
    unsafe fn reduce_in_pieces<F: Reduction<T, Value: Plain>, T>(
        &self,
        arguments: F::Arguments,
        len: usize,
    ) -> Result<Option<F::Value>> {
        // As a power of two, it does not change the order.
        let piece = 1 << (PIECE_BYTES / <F::Arguments as tiled::Operand>::BYTES.max(1)).ilog2();
        let mut values = Vec::new();
        // SAFETY: the caller guarantees the slices. Each launch is told of its copies.
        unsafe {
            let (arguments, wholes) = with_copies(self, arguments, if_whole)?;
            for range in (0..len).step_by(piece).map(|first| first..len.min(first + piece)) {
                let (arguments, pieces) =
                    with_copies(self, arguments, |array| (!array.is_whole).then(|| range.clone()))?;
                let arrays =
                    wholes.iter().chain(&pieces).map(|copy| DeviceView::from(copy).operand());
                values.extend(self.await_reduction::<F, T>(
                    arguments,
                    range.start,
                    range.len(),
                    arrays.collect(),
                )?);
            }
        }
        catch_panic(|| (len > 0).then(|| pairwise(&mut values, F::combine)))
    }
}

/// How many values each round leaves, down to the last one's 1.
fn counts<F: Reduction<T, Value: Plain>, T>(len: usize) -> impl Iterator<Item = usize> {
    let first = (len > 0).then(|| len.div_ceil(Round::<F, T>::TILE));
    std::iter::successors(first, |&count| {
        (count > 1).then(|| count.div_ceil(Round::<Totals<F>, T>::TILE))
    })
}

fn room_of_round<V>(count: usize) -> usize {
    (count * size_of::<V>()).next_multiple_of(ALIGNMENT)
}

fn room_for<F: Reduction<T, Value: Plain>, T>(len: usize) -> usize {
    counts::<F, T>(len).map(room_of_round::<F::Value>).sum()
}

fn round<F: Reduction<T, Value: Plain>, T>(
    arguments: F::Arguments,
    first: usize,
    len: usize,
    out: Output<F::Value>,
    handover: Handover,
) -> BoundLaunch {
    let (span, geometry) = Round::<F, T>::plan(arguments, first, len, handover);
    BoundLaunch::new::<Reducing<F>, T>(geometry, (arguments, (out,), span))
}
