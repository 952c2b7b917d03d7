//! Uploads and downloads.

use crate::{Batch, with_gpu};
use std::slice;
use std::time::Instant;

/// Seconds for uploads of `f32` from `a`, or with the switch for downloads to `out`. One transfer the
/// other way, which is not timed, lets the result be verified.
///
/// # Safety
/// The batch describes separate arrays in host memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_transfer(batch: &Batch) -> f64 {
    // SAFETY: the caller guarantees the arrays, and no window is borrowed twice at once.
    let window = |array: usize, first: usize| unsafe {
        slice::from_raw_parts_mut((batch.addresses[array] as *mut f32).add(first), batch.len)
    };
    with_gpu(f64::NAN, |gpu| {
        let first = batch.starts::<f32>().next().unwrap_or_default();
        let mut array =
            if batch.switch { gpu.upload(window(0, first))? } else { gpu.zeros(batch.len)? };
        let start = gpu.synchronize().map(|()| Instant::now())?;
        for at in batch.starts::<f32>().take(batch.repeats) {
            match batch.switch {
                true => array.download_into(window(2, at))?,
                false => array.upload_from(window(0, at))?,
            }
        }
        let seconds = start.elapsed().as_secs_f64();
        if !batch.switch {
            array.download_into(window(2, first))?;
        }
        Ok(seconds)
    })
}
