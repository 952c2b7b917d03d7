//! The dot product. [`dot`] sums the products of each tile, and [`total`] is then launched on those
//! sums, and on its own, until one is left.
//!
//! A tile here is [`TILE`] packs. Each launch has one line of blocks, one for each tile, and each
//! block is one line of [`BLOCK`](vecadd_device::reduction::BLOCK) threads.

use core::mem::size_of;
use vecadd_device::pack::{Pack, PACK_BYTES};
use vecadd_device::reduction::{pairwise, sum_of_tile, TILE};
use vecadd_device::{hopper, kernel, Input, Output, Real, Thread};

/// Bytes of each input that one block sums.
pub const TILE_BYTES: usize = TILE * PACK_BYTES;

kernel! {
    /// Writes the pairwise sum of each tile of `a[i] * b[i]`. The inputs have one length, and do not
    /// overlap `sums`.
    pub unsafe fn dot<T: Real>(thread: Thread, a: Input<T>, b: Input<T>, sums: Output<T>) {
        // SAFETY: the launch meets this kernel's conditions, which are that function's.
        unsafe { sum_tile(thread, [a, b], |[a, b]| a * b, sums) }
    }
    types: [f32, f64],
    may_overlap: true,
}

kernel! {
    /// Writes the pairwise sum of each tile of `values`, which does not overlap `sums`.
    pub unsafe fn total<T: Real>(thread: Thread, values: Input<T>, sums: Output<T>) {
        // SAFETY: the launch meets this kernel's conditions, which are that function's.
        unsafe { sum_tile(thread, [values], |[value]| value, sums) }
    }
    types: [f32, f64],
    may_overlap: true,
}

/// # Safety
/// The launch has the shape that the module describes, and the inputs have one length.
#[inline(always)]
unsafe fn sum_tile<T: Real, const N: usize>(
    thread: Thread,
    inputs: [Input<T>; N],
    term: impl Fn([T; N]) -> T,
    sums: Output<T>,
) {
    use core::array::from_fn;
    let (tile, lanes, len) =
        (thread.block_idx.x as usize, PACK_BYTES / size_of::<T>(), inputs[0].len());
    let addresses = inputs.iter().fold(0, |all, input| all | input.start() as usize);
    hopper::let_next_launch_start();
    hopper::wait_for_previous_launch();

    // SAFETY: the whole block takes the same branch. The first reads whole, aligned packs within
    // the inputs. No other block has this tile's place in `sums`.
    unsafe {
        let sum = if addresses % PACK_BYTES == 0 && (tile + 1) * TILE * lanes <= len {
            sum_of_tile(thread, |place| {
                let packs: [Pack; N] =
                    from_fn(|n| *inputs[n].start().cast::<Pack>().add(tile * TILE + place));
                sum_of_pack(|lane| term(from_fn(|n| packs[n].lane(lane))))
            })
        } else {
            sum_of_tile(thread, |place| {
                sum_of_pack(|lane| match (tile * TILE + place) * lanes + lane {
                    i if i < len => term(from_fn(|n| *inputs[n].start().add(i))),
                    _ => T::NOTHING,
                })
            })
        };
        if let Some(sum) = sum {
            sums.set(tile, sum);
        }
    }
}

#[inline(always)]
fn sum_of_pack<T: Real>(term_at: impl Fn(usize) -> T) -> T {
    match size_of::<T>() {
        4 => pairwise::<T, 4>(core::array::from_fn(term_at)),
        _ => pairwise::<T, 2>(core::array::from_fn(term_at)),
    }
}
