//! A reduction on a GPU: queued, awaited, or of host slices in pieces.

use super::operands::{copy_back, if_whole, skipping, with_copies};
use crate::base::{DevicePointer, Pointer, catch_panic};
use crate::cpu::pairwise;
use crate::error::{ErrorKind, Result};
use crate::gpu::Gpu;
use crate::launch::{BoundLaunch, Division};
use crate::memory::{DeviceArray, DeviceViewMut, Lent, MAILBOX_WORDS, value_in};
use arrayvec::ArrayVec;
use std::ops::Range;
use vecadd_device::cpu::Entry;
use vecadd_device::plain::count_words;
use vecadd_device::tile::{Area, Operand, Packs, Reduction, Runs, Singles, Sink, Sizes, Value};
use vecadd_device::{Extent, MOST_ARGUMENTS, Output};

/// Host slices go through a GPU in pieces of at most this size.
const PIECE_BYTES: usize = 256 << 20;

/// The `unsafe` methods need an area that has elements, and arguments whose arrays have those, apart from the whole ones.
impl Gpu {
    /// # Safety
    /// See above. `returned` has a result for each row, or if the value `is_awaited`, is a mailbox. All else is within `arrays`.
    #[inline]
    pub(super) unsafe fn queue_reduction<F: Reduction<T>, T>(
        &self,
        (arguments, returned): (F::Arguments, F::Returned),
        area: Area,
        is_awaited: bool,
        arrays: &[Lent],
    ) -> Result<()> {
        let entries = const {
            &[
                Entry::for_gpu::<Packs<F>, T>(),
                Entry::for_gpu::<Runs<F>, T>(),
                Entry::for_gpu::<Singles<F>, T>(),
            ]
        };
        let division = Division::new::<F, T>(
            self.valid_launch(),
            self.launch_context(),
            arguments,
            area,
            entries,
        );
        let at_once =
            Division::rows_at_once(&division.span::<F, T>(arguments, Area { rows: 1, ..area }))?;
        for rows in pieces(area.rows, at_once) {
            // SAFETY: these rows are within the arrays.
            let (arguments, returned) = unsafe {
                (skipping(arguments, rows.start * area.columns), skipping(returned, rows.start))
            };
            let mut span = division.span::<F, T>(arguments, area.part(rows, 0..area.columns));
            span.is_awaited = is_awaited.into();
            let words = count_words(F::Returned::zeros());
            self.queue().lend_scratch(
                span.scratch_words(Sizes::of::<F, T>(), words),
                |scratch| {
                    let (start, len) = scratch
                        .as_ref()
                        .map_or((0, 0), |it| (it.as_view().start().address(), it.len()));
                    let arrays = ArrayVec::<_, MOST_ARGUMENTS>::from_iter(
                        arrays.iter().copied().chain(scratch.map(|it| it.lent())),
                    );
                    // SAFETY: the span was made for these arrays and for this entry, and the scratch memory is as it needs.
                    unsafe {
                        let taken =
                            (arguments, returned, Output::new(start as *mut u32, len), span);
                        let bound = BoundLaunch::of_shape::<Packs<F>, T>(
                            division.entry,
                            division.geometry(&span, words),
                            taken,
                        );
                        self.queue_launch(&bound, &arrays)
                    }
                },
            )?;
        }
        Ok(())
    }

    /// # Safety
    /// See above. The area has one row, and the arguments are within `arrays`.
    pub(super) unsafe fn await_reduction<F: Reduction<T>, T>(
        &self,
        arguments: F::Arguments,
        area: Area,
        arrays: &[Lent],
    ) -> Result<Value<F, T>> {
        let timeline = self.queue().timeline();
        timeline.stream.require_waitable()?;
        // SAFETY: the caller guarantees the arguments, and the mailbox is this call's until the value has come.
        let queue = |mailbox: DevicePointer, arrays: &[Lent]| unsafe {
            let returned = one_result_at::<F::Returned>(|| mailbox.address());
            self.queue_reduction::<F, T>((arguments, returned), area, true, arrays)
        };
        let blank = F::Returned::zeros();
        match self.shared().mailboxes.receive(timeline, blank, |mailbox| queue(mailbox, arrays)) {
            // Where nothing can be pinned, the mailbox is in the GPU's memory.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                let mut mailbox = self.zeros::<u64>(MAILBOX_WORDS)?;
                let view = DeviceViewMut::from(&mut mailbox);
                queue(view.as_view().start(), &[arrays, &[view.lent()]].concat())?;
                Ok(value_in(blank, mailbox.download()?))
            }
            received => received,
        }
    }

    /// # Safety
    /// See above. All the arrays are slices in host memory, and `returned` has a result for each row.
    pub(super) unsafe fn reduce_in_pieces<F: Reduction<T>, T>(
        &self,
        (arguments, returned): (F::Arguments, F::Returned),
        area: Area,
    ) -> Result<()> {
        self.queue().stream().require_waitable()?;
        // As a power of two, it does not change the order.
        let most = |bytes: usize| {
            PIECE_BYTES.checked_div(bytes).map_or(usize::MAX, |count| 1 << count.ilog2())
        };
        let (piece, all_columns) = (most(F::Arguments::BYTES), 0..area.columns);
        // SAFETY: the caller guarantees the slices. Each launch is told of its copies, which are read once it has ended.
        unsafe {
            let (arguments, mut wholes) = with_copies(self, arguments, if_whole)?;
            if area.rows > 1 && area.columns <= piece {
                for rows in pieces(area.rows, (piece / area.columns).min(most(F::Returned::BYTES)))
                {
                    let part = area.part(rows.clone(), all_columns.clone());
                    let (results, wanted) = (|_| Some(rows.clone()), within(part));
                    let ((moved, mut copies), (out, mut outs)) = (
                        with_copies(self, arguments, &wanted)?,
                        with_copies(self, returned, results)?,
                    );
                    self.queue_reduction::<F, T>(
                        (moved, out),
                        part,
                        false,
                        &lent([&mut wholes, &mut copies, &mut outs]),
                    )?;
                    copy_back(self, arguments, &copies, &wanted)?;
                    copy_back(self, returned, &outs, results)?;
                }
                return Ok(());
            }
            for row in 0..area.rows {
                let mut values = Vec::new();
                for part in
                    pieces(area.columns, piece).map(|columns| area.part(row..row + 1, columns))
                {
                    let (moved, mut copies) = with_copies(self, arguments, within(part))?;
                    values.push(self.await_reduction::<F, T>(
                        moved,
                        part,
                        &lent([&mut wholes, &mut copies]),
                    )?);
                    copy_back(self, arguments, &copies, within(part))?;
                }
                returned.write(row, catch_panic(|| pairwise(&mut values, F::combine))?);
            }
        }
        Ok(())
    }
}

/// Results of one element each, at the addresses that `next` gives.
///
/// # Safety
/// Each is valid for as long as the results are used.
#[inline]
pub(super) unsafe fn one_result_at<R: Sink>(mut next: impl FnMut() -> usize) -> R {
    // SAFETY: a sink is addresses and lengths, for which zeros will do. The caller guarantees the new ones.
    unsafe { std::mem::zeroed::<R>().map_arrays(&mut |_| (next(), 1)) }
}

fn pieces(len: usize, piece: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(piece).map(move |first| first..len.min(first.saturating_add(piece)))
}

fn within(part: Area) -> impl Fn(Extent) -> Option<Range<usize>> {
    move |array| (!array.is_whole).then(|| part.indices())
}

fn lent<const N: usize>(copies: [&mut Vec<DeviceArray<u8>>; N]) -> Vec<Lent<'_>> {
    copies.into_iter().flatten().map(|copy| DeviceViewMut::from(copy).lent()).collect()
}
