//! A reduction on a GPU. Each round is a launch, which leaves a value for every few thousand.

use super::operands::{if_whole, with_copies};
use crate::base::{DevicePointer, Pointer, catch_panic};
use crate::cpu::pairwise;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::launch::BoundLaunch;
use crate::memory::{DeviceView, DeviceViewMut, Lent};
use arrayvec::ArrayVec;
use vecadd_device::tile::{Handover, Operand, Reducing, Reduction, Round, Totals};
use vecadd_device::{Input, MOST_ARGUMENTS, Output, Plain};

/// Of the scratch memory for each round's values, so that they are read in packs. Any one value fits in it.
const ALIGNMENT: usize = 256;
/// Host slices go through a GPU in pieces of at most this size.
const PIECE_BYTES: usize = 256 << 20;
/// Each divides the length by 1024 or more.
const MOST_ROUNDS: usize = usize::BITS.div_ceil(10) as usize;

impl Gpu {
    /// # Safety
    /// The arguments have `len` elements, and `out` has a value. All are device memory within `arrays`.
    pub(super) unsafe fn queue_reduction<F: Reduction<T, Value: Plain>, T>(
        &self,
        arguments: F::Arguments,
        len: usize,
        out: DevicePointer,
        arrays: &[Lent],
    ) -> Result<()> {
        // SAFETY: the caller guarantees the arrays, and the room is as large as that length needs.
        self.queue().lend_scratch(room_for::<F, T>(len), |room| unsafe {
            self.queue_rounds::<F, T>(
                arguments,
                0,
                len,
                room.as_view().start(),
                out,
                &with_room(arrays, &room),
            )
        })
    }

    /// # Safety
    /// The arguments are device memory within `arrays`, and have `len` elements.
    pub(super) unsafe fn await_reduction<F: Reduction<T, Value: Plain>, T>(
        &self,
        arguments: F::Arguments,
        first: usize,
        len: usize,
        arrays: &[Lent],
    ) -> Result<Option<F::Value>> {
        self.queue().stream().require_waitable()?;
        self.queue().lend_scratch(ALIGNMENT + room_for::<F, T>(len), |room| {
            let (mut value, out) = ([vecadd_device::plain::zero()], room.as_view().start());
            let arrays = with_room(arrays, &room);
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
        arrays: &[Lent<'a>],
    ) -> Result<()> {
        let (mut launches, mut previous, handover) =
            (ArrayVec::<_, MOST_ROUNDS>::new(), None, self.launch_context().handover);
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
    pub(super) unsafe fn reduce_in_pieces<F: Reduction<T, Value: Plain>, T>(
        &self,
        arguments: F::Arguments,
        len: usize,
    ) -> Result<Option<F::Value>> {
        // As a power of two, it does not change the order.
        let piece = 1 << (PIECE_BYTES / <F::Arguments as Operand>::BYTES.max(1)).ilog2();
        let mut values = Vec::new();
        // SAFETY: the caller guarantees the slices. Each launch is told of its copies.
        unsafe {
            let (arguments, wholes) = with_copies(self, arguments, if_whole)?;
            for range in (0..len).step_by(piece).map(|first| first..len.min(first + piece)) {
                let (arguments, pieces) =
                    with_copies(self, arguments, |array| (!array.is_whole).then(|| range.clone()))?;
                let arrays = wholes.iter().chain(&pieces).map(|copy| DeviceView::from(copy).lent());
                values.extend(self.await_reduction::<F, T>(
                    arguments,
                    range.start,
                    range.len(),
                    &Vec::from_iter(arrays),
                )?);
            }
        }
        catch_panic(|| (len > 0).then(|| pairwise(&mut values, F::combine)))
    }
}

fn with_room<'a>(
    arrays: &[Lent<'a>],
    room: &DeviceViewMut<'a, u8>,
) -> ArrayVec<Lent<'a>, MOST_ARGUMENTS> {
    arrays.iter().copied().chain([room.lent()]).collect()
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
