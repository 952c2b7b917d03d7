//! vecadd behind a C interface, so that it runs in the peers' process and on their arrays.
//!
//! A function that fails prints why, and returns NaN, null or false.

use anyhow::{Result, ensure};
use std::slice;
use std::sync::LazyLock;
use std::time::Instant;
use vecadd::{Adder, Cpu, Element, Gpu};
use vecadd_host::internal::{Dtype, Stopwatch};
use vecadd_host::with_dtype;
use vecadd_tools::measure::{self, Effort};

static GPU: LazyLock<vecadd::Result<Gpu>> = LazyLock::new(|| vecadd::open_gpu(0));

/// Adds to time. The same struct is in peers.cu and native.py.
#[repr(C)]
pub struct Batch {
    /// A place in [`Dtype::ALL`].
    dtype: usize,
    /// The first window of `a`, `b` and `out`.
    addresses: [usize; 3],
    len: usize,
    /// Bytes from one window to the next.
    stride: usize,
    windows: usize,
    first_window: usize,
    repeats: usize,
}

impl Batch {
    /// The addresses of each add in turn.
    fn rotate(&self) -> impl FnMut() -> [usize; 3] {
        let mut window = self.first_window;
        move || {
            window += 1;
            self.addresses.map(|address| address + (window - 1) % self.windows * self.stride)
        }
    }
}

fn with_gpu<T>(failed: T, work: impl FnOnce(&Gpu) -> Result<T>) -> T {
    let gpu = GPU.as_ref().map_err(|error| error.clone().into());
    gpu.and_then(work).inspect_err(|error| eprintln!("error: {error:#}")).unwrap_or(failed)
}

/// Seconds, by device events, for the library's default add.
///
/// # Safety
/// The batch describes three separate arrays on GPU 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_resident(batch: &Batch) -> f64 {
    with_gpu(f64::NAN, |gpu| {
        // SAFETY: the caller guarantees the arrays.
        with_dtype!(Dtype::ALL[batch.dtype], T => unsafe { time_resident::<T>(gpu, batch) })
    })
}

/// # Safety
/// The batch describes three separate arrays of `T` on the GPU, which nothing else is using.
unsafe fn time_resident<T: Element>(gpu: &Gpu, batch: &Batch) -> Result<f64> {
    let stride = batch.stride / size_of::<T>();
    let span = (batch.windows - 1) * stride + batch.len;
    let [a, b, out] = batch.addresses.map(|address| address as u64);
    // SAFETY: the caller guarantees the arrays, and the stopwatch waits for the adds.
    let (a, b) = unsafe { (gpu.queue().view::<T>(a, span)?, gpu.queue().view(b, span)?) };
    // SAFETY: as for the inputs, and this is the only view of the output.
    let mut out = unsafe { gpu.queue().view_mut::<T>(out, span)? };
    let mut windows = (batch.first_window..).map(|window| window % batch.windows * stride);
    Ok(Stopwatch::new(gpu)?.time_back_to_back(batch.repeats, || {
        let start = windows.next().unwrap_or(0);
        let window = start..start + batch.len;
        gpu.add_arrays_into(a.view(window.clone())?, b.view(window.clone())?, out.view_mut(window)?)
    })?)
}

/// # Safety
/// The batch describes three separate arrays of `T` in host memory.
unsafe fn time_host_adds<T: Element>(adder: &impl Adder, batch: &Batch) -> Result<f64> {
    let (start, mut next) = (Instant::now(), batch.rotate());
    for _ in 0..batch.repeats {
        // SAFETY: the caller guarantees that the arrays are valid and separate.
        let [a, b, out] = next()
            .map(|address| unsafe { slice::from_raw_parts_mut(address as *mut T, batch.len) });
        adder.add_into(a, b, out)?;
    }
    Ok(start.elapsed().as_secs_f64())
}

/// Seconds for the pipeline.
///
/// # Safety
/// The batch describes three separate arrays in host memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_host_to_host(batch: &Batch) -> f64 {
    with_gpu(f64::NAN, |gpu| {
        // SAFETY: the caller guarantees that the arrays are valid and separate.
        with_dtype!(Dtype::ALL[batch.dtype], T => unsafe { time_host_adds::<T>(gpu, batch) })
    })
}

/// Seconds for the CPU path.
///
/// # Safety
/// The batch describes three separate arrays in host memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_cpu(batch: &Batch) -> f64 {
    // SAFETY: the caller guarantees that the arrays are valid and separate.
    with_dtype!(Dtype::ALL[batch.dtype], T => unsafe { time_host_adds::<T>(&Cpu::new(), batch) })
        .unwrap_or(f64::NAN)
}

/// A pinned buffer that lasts until the process ends.
#[unsafe(no_mangle)]
pub extern "C" fn vecadd_pinned(bytes: usize) -> *mut u8 {
    with_gpu(std::ptr::null_mut(), |gpu| {
        Ok(Box::leak(Box::new(gpu.pinned::<u8>(bytes)?)).as_mut_ptr())
    })
}

/// The bytes that three rotated arrays should span.
#[unsafe(no_mangle)]
pub extern "C" fn vecadd_footprint(gpu_l2: usize) -> usize {
    measure::footprint(gpu_l2, true)
}

/// Samples contenders in turn, and stores the median and the spread of each.
///
/// # Safety
/// `results` has room for `contenders` pairs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_sample(
    contenders: usize,
    time: extern "C" fn(usize, usize) -> f64,
    results: *mut [f64; 2],
) -> bool {
    let sampled = measure::sample_interleaved(contenders, Effort::FULL, |which, repeats| {
        let seconds = time(which, repeats);
        ensure!(seconds > 0.0, "contender {which} failed");
        Ok(seconds)
    });
    for (which, summary) in sampled.iter().flatten().enumerate() {
        // SAFETY: the caller guarantees room for every contender.
        unsafe { results.add(which).write([summary.median, summary.spread]) };
    }
    sampled.is_ok()
}
