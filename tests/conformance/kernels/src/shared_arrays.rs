//! Shared arrays as values: chosen at run time, stored, and passed to functions.

use crate::{opaque, BLOCK};
use vecadd_device::prelude::*;
use vecadd_device::Scalar;

/// Each thread writes its own place in `to`, and then reads its mirror image's place in `from`.
#[track_caller]
fn exchange<T: Scalar>(thread: Thread, writes: &[(Shared<T>, T)], from: Shared<T>) -> T {
    let place = thread.thread_idx.x as usize;
    // SAFETY: all threads are here, and write every array that any reads. They write only their own
    // places, and barriers part the reads from the writes before and after them.
    unsafe {
        writes.iter().for_each(|&(to, value)| to.set(place, value));
        thread.sync_block();
        let mirrored = from.get(BLOCK - 1 - place);
        thread.sync_block();
        mirrored
    }
}

fn tile_of_its_own() -> Shared<i16> {
    shared![i16; BLOCK]
}

cases! { shared_arrays |v, thread|
    one_array: {
        let tile = shared![u8; BLOCK];
        exchange(thread, &[(tile, v.u8[0])], tile)
    };
    either_array: {
        let (from, to) = (shared![u32; BLOCK], shared![u32; BLOCK]);
        exchange(thread, &[(from, v.u32[0]), (to, v.u32[1])], [from, to][v.up_to(0, 1)])
    };
    arrays_of_two_lengths: {
        let (short, long) = (shared![f64; BLOCK], shared![f64; 3 * BLOCK]);
        let chosen = if v.i8[0] < 0 { short } else { long };
        (chosen.len(), exchange(thread, &[(short, v.f64[0]), (long, v.f64[1])], chosen))
    };
    through_a_call: {
        let tile = shared![i64; BLOCK];
        exchange(thread, &[(opaque(tile), v.i64[0])], tile)
    };
    in_an_option: {
        let (first, second) = (shared![f32; BLOCK], shared![f32; BLOCK]);
        let chosen = opaque((v.i8[0] < 0).then_some(first)).unwrap_or(second);
        exchange(thread, &[(first, v.f32[0]), (second, v.f32[1])], chosen)
    };
    swapped_in_a_loop: {
        let (mut from, mut to, mut value) = (shared![u32; BLOCK], shared![u32; BLOCK], v.u32[0]);
        for round in 0..1 + thread.block_idx.x % 5 {
            value = exchange(thread, &[(from, value), (to, !value)], from).rotate_left(round) ^ v.u32[1];
            core::mem::swap(&mut from, &mut to);
        }
        value
    };
    one_site_is_one_array: exchange(thread, &[(tile_of_its_own(), v.i16[0])], tile_of_its_own());
}
