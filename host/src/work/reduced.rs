//! A function with `#[reduce]`, on all cores of the CPU.

use super::transformed::Synced;
use crate::base::{Result, catch_panic, lock, threads, zeroed_vec};
use crate::cpu::{pairwise, reduce_range};
use std::sync::Mutex;
use vecadd_device::Plain;
use vecadd_device::tiled::Reduction;

/// Elements that one thread takes at a time. As a power of two, it does not change the order.
const CHUNK: usize = 1 << 16;

/// # Safety
/// The arrays are slices in host memory, and all but the whole ones have `len` elements.
pub unsafe fn reduce_on_cpu<F: Reduction<T, Value: Plain>, T>(
    arguments: F::Arguments,
    len: usize,
) -> Result<Option<F::Value>> {
    let arguments = Synced::new(arguments);
    // SAFETY: the caller guarantees the arrays, and each range is within them.
    let of_range = |range| unsafe { reduce_range::<F, T>(arguments.get(), range) };
    if len <= CHUNK {
        return catch_panic(|| (len > 0).then(|| of_range(0..len)));
    }
    let values = Mutex::new(zeroed_vec(len.div_ceil(CHUNK))?);
    catch_panic(|| {
        threads::for_each_chunk(len, CHUNK, &|chunk| {
            let value = of_range(chunk.clone());
            lock(&values)[chunk.start / CHUNK] = value;
        });
        Some(pairwise(&mut lock(&values), F::combine))
    })
}
