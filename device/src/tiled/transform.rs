//! The kernel of a function with `#[transform]`.

use super::function::{PerElement, Span, Transform, BLOCK};
use super::operand::{Loose, Operand, Packed, Sink};
use super::row::{Lanes, Single};
use crate::declaration::{Declaration, EntryName};
use crate::hopper::Handover;
use crate::plain::unrolled;
use crate::thread::Thread;
use core::marker::PhantomData;

/// What a thread must have in flight to keep the memory of a large GPU busy.
const BYTES_TO_LOAD: usize = 32;

/// The kernel that applies `F`. When there are fewer blocks than tiles, each strides on.
///
/// A launch must meet these conditions. The span was made for the arrays. One that is written overlaps no other, unless
/// that has the same start and size of element, and is not whole. The grid is one line of blocks of [`BLOCK`].
pub struct Transforming<F>(PhantomData<F>);

/// What depends on the function's type parameter too.
struct Tile<F, T>(PhantomData<(F, T)>);

type Operands<F, T> = (<F as PerElement<T>>::Arguments, <F as Transform<T>>::Outputs);

impl<F: Transform<T>, T> Tile<F, T> {
    const LANES: usize = Operands::<F, T>::LANES;
    const HAS_TWO_ROWS: bool = Self::LANES * F::Arguments::BYTES < BYTES_TO_LOAD;
    const ROW: usize = BLOCK * Self::LANES;
    const LEN: usize = if Self::HAS_TWO_ROWS { 2 * Self::ROW } else { Self::ROW };

    /// # Safety
    /// The rows have been loaded in lanes of `L`.
    #[inline(always)]
    unsafe fn compute<L: Lanes>(
        rows: &<F::Arguments as Operand>::Rows,
        index: usize,
    ) -> <F::Outputs as Operand>::Rows {
        let mut written = F::Outputs::blank();
        // SAFETY: the caller guarantees the lanes, which suit the outputs too.
        unsafe {
            unrolled!(lane in L::COUNT => {
                F::Outputs::set_lane(&mut written, lane, F::value(F::Arguments::in_lane(rows, lane), index + lane * L::STEP))
            });
        }
        written
    }

    /// # Safety
    /// The elements from `i` on are as `Operand` and `Sink` need them for `L`.
    #[inline(always)]
    unsafe fn one_row<L: Lanes>(
        arguments: F::Arguments,
        outputs: F::Outputs,
        first: usize,
        i: usize,
    ) {
        // SAFETY: the caller guarantees the elements.
        unsafe { outputs.store::<L>(i, &Self::compute::<L>(&arguments.load::<L>(i), first + i)) }
    }

    /// The stores come last, since the compiler must assume that one changes what is loaded after it.
    ///
    /// # Safety
    /// As for `one_row`, in each of the tile's rows.
    #[inline(always)]
    unsafe fn all_rows<L: Lanes>(
        arguments: F::Arguments,
        outputs: F::Outputs,
        first: usize,
        i: usize,
    ) {
        let next = i + Self::ROW;
        // SAFETY: the caller guarantees the elements.
        unsafe {
            if !Self::HAS_TWO_ROWS {
                return Self::one_row::<L>(arguments, outputs, first, i);
            }
            let (early, late) = (arguments.load::<L>(i), arguments.load::<L>(next));
            let (early, late) =
                (Self::compute::<L>(&early, first + i), Self::compute::<L>(&late, first + next));
            outputs.store::<L>(i, &early);
            outputs.store::<L>(next, &late);
        }
    }
}

impl<F> Transforming<F> {
    /// Divides `len` elements, of which the first has the index `first`.
    #[inline]
    pub fn span<T>(
        arguments: F::Arguments,
        returned: F::Returned,
        first: usize,
        len: usize,
        is_backwards: bool,
        handover: Handover,
    ) -> Span
    where
        F: Transform<T>,
    {
        let is_aligned =
            (arguments, F::outputs(arguments, returned)).is_aligned::<Packed<Operands<F, T>>>();
        Span::new(first, len, Tile::<F, T>::LEN, is_aligned, is_backwards, handover)
    }
}

// SAFETY: `Transform` guarantees that the entry of this name takes these arguments and calls `run`.
unsafe impl<F: Transform<T>, T> Declaration<T> for Transforming<F> {
    const NAME: EntryName = EntryName { kernel: "transform", ..F::NAME };
    const TYPES: &'static [&'static str] = F::TYPES;
    type Arguments = (F::Arguments, F::Returned, Span);

    #[inline(always)]
    unsafe fn run(thread: Thread, (arguments, returned, span): Self::Arguments) {
        let (outputs, place) = (F::outputs(arguments, returned), thread.thread_idx.x as usize);
        span.handover.await_previous_launch(|| {});
        let mut turn = thread.block_idx.x as usize;
        while turn < span.tiles {
            let tile = span.tile_of(turn);
            let start = tile * Tile::<F, T>::LEN;
            // SAFETY: each element is below the length, and no other thread has this place in this tile.
            unsafe {
                if tile >= span.whole_tiles {
                    let mut i = start + place;
                    while i < span.len {
                        Tile::<F, T>::one_row::<Single>(arguments, outputs, span.first, i);
                        i += BLOCK;
                    }
                } else if span.is_aligned != 0 {
                    let i = start + place * Tile::<F, T>::LANES;
                    Tile::<F, T>::all_rows::<Packed<Operands<F, T>>>(
                        arguments, outputs, span.first, i,
                    );
                } else {
                    Tile::<F, T>::all_rows::<Loose<Operands<F, T>, BLOCK>>(
                        arguments,
                        outputs,
                        span.first,
                        start + place,
                    );
                }
            }
            turn += thread.grid_dim.x as usize;
        }
    }
}
