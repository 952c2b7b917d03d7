//! Adds as programs write them: into new arrays, in chains, on new views, and in compressed memory.

use crate::{Batch, with_gpu};
use anyhow::{Result, ensure};
use std::time::Instant;
use vecadd::{DeviceArray, Element, Gpu};
use vecadd_arrays::measure::KernelTimer;
use vecadd_host::element::Dtype;
use vecadd_host::probe::{always_forwards, queue_device_copy};

/// Seconds for adds of `f32` on the batch's stream, each on three new views, as an operator makes them.
///
/// # Safety
/// The batch describes three separate arrays on GPU 0, which nothing else is using, and a live stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_on_new_views(batch: &Batch) -> f64 {
    // SAFETY: the caller guarantees the stream and the arrays, and the timer waits for the work.
    with_gpu(f64::NAN, |gpu| unsafe {
        let gpu = gpu.with_queue(&gpu.borrow_stream(batch.stream)?)?;
        let (queue, len, mut adds) = (gpu.queue(), batch.len, batch.first_window..);
        let at = |array: usize, window| {
            (batch.addresses[array] + window % batch.windows * batch.stride) as u64
        };
        KernelTimer::new(&gpu)?.back_to_back(batch.repeats, 4 * len, &mut || {
            let n = adds.next().unwrap_or_default();
            let b = queue.view::<f32>(at(1, n), len)?;
            let (a, out) = match batch.chain {
                0 => (at(0, n), at(2, n)),
                1 => return gpu.add_arrays_in_place(queue.view_mut(at(2, 0), len)?, b),
                _ => (at(2, n), at(2, n + 1)),
            };
            gpu.add_arrays_into(queue.view(a, len)?, b, queue.view_mut(out, len)?)
        })
    })
}

/// Has `work` make an array from copies of the first window's inputs, and leaves that in its output.
///
/// # Safety
/// The batch describes three separate arrays of `T` on the GPU, which nothing else is using.
unsafe fn on_own_arrays<T: Element>(
    gpu: &Gpu,
    batch: &Batch,
    work: impl FnOnce([DeviceArray<T>; 2]) -> Result<(DeviceArray<T>, f64)>,
) -> Result<f64> {
    let (queue, len, [a, b, out]) = (gpu.queue(), batch.len, batch.addresses.map(|at| at as u64));
    let mut inputs = [gpu.zeros(len)?, gpu.zeros(len)?];
    for (copy, address) in inputs.iter_mut().zip([a, b]) {
        // SAFETY: the caller guarantees the array, and the queue is waited for below.
        queue_device_copy(queue, unsafe { queue.view(address, len)? }, copy.into())?;
    }
    let (result, seconds) = work(inputs)?;
    // SAFETY: the caller guarantees the array, and the queue is waited for below.
    queue_device_copy(queue, (&result).into(), unsafe { queue.view_mut(out, len)? })?;
    Ok(gpu.synchronize().map(|()| seconds)?)
}

/// Seconds by the host's clock for `x = x + b` of `f32`, after one that is not timed. With the switch,
/// it waits after every add.
///
/// # Safety
/// The batch describes three separate arrays on GPU 0, which nothing else is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_into_new_arrays(batch: &Batch) -> f64 {
    with_gpu(f64::NAN, |gpu| {
        let time = |[mut x, b]: [DeviceArray<f32>; 2]| {
            x = gpu.add_arrays(&x, &b)?;
            let start = gpu.synchronize().map(|()| Instant::now())?;
            for add in 1..=batch.repeats {
                x = gpu.add_arrays(&x, &b)?;
                if batch.switch || add == batch.repeats {
                    gpu.synchronize()?;
                }
            }
            Ok((x, start.elapsed().as_secs_f64()))
        };
        // SAFETY: the caller guarantees the arrays.
        unsafe { on_own_arrays(gpu, batch, time) }
    })
}

/// Seconds for adds of `f32` or `f64` in our own memory, which with the switch is compressible.
///
/// # Safety
/// The batch describes three separate arrays on GPU 0, which nothing else is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_in_own_memory(batch: &Batch) -> f64 {
    fn time<T: Element>(
        gpu: &Gpu,
        batch: &Batch,
        [a, b]: [DeviceArray<T>; 2],
    ) -> Result<(DeviceArray<T>, f64)> {
        let mut out = gpu.zeros(batch.len)?;
        let is_as_asked =
            [&a, &b, &out].iter().all(|array| array.is_compressible() == batch.switch);
        ensure!(is_as_asked, "this GPU gives no compressible memory");
        let (bytes, add) =
            (3 * batch.len * size_of::<T>(), &mut || gpu.add_arrays_into(&a, &b, &mut out));
        let seconds = KernelTimer::new(gpu)?.back_to_back(batch.repeats, bytes, add)?;
        Ok((out, seconds))
    }
    // SAFETY: the caller guarantees the arrays.
    with_gpu(f64::NAN, |gpu| unsafe {
        let gpu = &always_forwards(&gpu.with_compression(batch.switch));
        match Dtype::ALL[batch.dtype] {
            Dtype::F32 => on_own_arrays::<f32>(gpu, batch, |inputs| time(gpu, batch, inputs)),
            _ => on_own_arrays::<f64>(gpu, batch, |inputs| time(gpu, batch, inputs)),
        }
    })
}
