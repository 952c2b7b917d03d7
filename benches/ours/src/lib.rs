//! vecadd behind a C interface, so that it runs in the peers' process and on their arrays.
//!
//! A function that fails prints why, and returns NaN, null or false.

mod guide;
mod jobs;
mod natural;
mod transfers;

use anyhow::{Result, ensure};
use std::ffi::c_void;
use std::slice;
use std::sync::LazyLock;
use std::time::Instant;
use vecadd::{Adder, Cpu, Element, Gpu, Launch};
use vecadd_arrays::measure::{self, Clock, Effort, KernelTimer, Op, Workload};
use vecadd_host::element::Dtype;
use vecadd_host::probe::release_held_inputs;
use vecadd_host::verifier::reference_dot;
use vecadd_host::with_dtype;

static GPU: LazyLock<vecadd::Result<Gpu>> = LazyLock::new(|| vecadd::open_gpu(0));

/// Work to time. The same struct is in peers.cu and native.py.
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
    /// A place in [`Op::ALL`]. Host arrays are only ever added.
    op: usize,
    /// The stream to use, or null for each contender's own.
    stream: *mut c_void,
    /// Queues other work on that stream, after each launch.
    neighbour: Option<extern "C" fn(*mut c_void)>,
    /// 0 if each add has windows of its own, 1 for `out += b`, and 2 if each sum is the next one's input.
    chain: usize,
    /// What the function's own documentation says.
    switch: bool,
}

impl Batch {
    /// The first element of each window in turn.
    fn starts<T>(&self) -> impl Iterator<Item = usize> {
        let starts = (0..self.windows).map(|window| window * self.stride / size_of::<T>());
        starts.cycle().skip(self.first_window)
    }
}

fn with_gpu<T>(failed: T, work: impl FnOnce(&Gpu) -> Result<T>) -> T {
    let gpu = GPU.as_ref().map_err(|error| error.clone().into());
    gpu.and_then(work).inspect_err(|error| eprintln!("error: {error:#}")).unwrap_or(failed)
}

/// Seconds, by device events, with the library's default settings.
///
/// # Safety
/// The batch describes three separate arrays on GPU 0, which nothing else is using, and a live stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_resident(batch: &Batch) -> f64 {
    // SAFETY: the caller guarantees the batch.
    with_gpu(f64::NAN, |gpu| unsafe { time_resident(gpu, batch) })
}

/// As [`vecadd_resident`], with the inputs held in the L2. They are let go afterwards, or they would
/// slow the next contender.
///
/// # Safety
/// As for [`vecadd_resident`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_resident_holding(batch: &Batch) -> f64 {
    with_gpu(f64::NAN, |gpu| {
        // SAFETY: the caller guarantees the batch.
        let seconds = unsafe {
            time_resident(&gpu.with_launch(Launch::default().hold_inputs(true))?, batch)?
        };
        Ok(release_held_inputs(gpu).map(|()| seconds)?)
    })
}

/// # Safety
/// As for [`vecadd_resident`].
unsafe fn time_resident(gpu: &Gpu, batch: &Batch) -> Result<f64> {
    // SAFETY: the caller guarantees the stream and the arrays, and the timer waits for the work.
    unsafe {
        let gpu = match batch.stream.is_null() {
            true => gpu,
            false => &gpu.with_queue(&gpu.borrow_stream(batch.stream)?)?,
        };
        let work = Workload { op: Op::ALL[batch.op], dtype: Dtype::ALL[batch.dtype] };
        ensure!(work.op.takes(work.dtype), "there is no {} of {}", work.op, work.dtype);
        time_launches(gpu, batch, work)
    }
}

/// # Safety
/// The batch describes three separate arrays on the GPU, which nothing else is using.
unsafe fn time_launches(gpu: &Gpu, batch: &Batch, work: Workload) -> Result<f64> {
    let bytes = batch.len * work.dtype.size();
    let span = (batch.windows - 1) * batch.stride + bytes;
    let ([a, b, out], queue) = (batch.addresses.map(|address| address as u64), gpu.queue());
    // SAFETY: the caller guarantees the arrays, and the timer waits for the work on them.
    let (a, b, mut out) =
        unsafe { (queue.view(a, span)?, queue.view(b, span)?, queue.view_mut(out, span)?) };
    let (timer, launch, mut starts) =
        (KernelTimer::new(gpu)?, work.on_views(), batch.starts::<u8>());
    let seconds = timer.back_to_back(batch.repeats, work.op.arrays() * bytes, &mut || {
        let at = starts.next().map_or(0..0, |start| start..start + bytes);
        launch(gpu, a.view(at.clone())?, b.view(at.clone())?, out.view_mut(work.written(&at))?)?;
        batch.neighbour.iter().for_each(|neighbour| neighbour(batch.stream));
        Ok(())
    })?;
    ensure!(timer.clock() == Clock::Gpu, "the GPU's events give impossible times");
    Ok(seconds)
}

/// # Safety
/// The batch describes three separate arrays of `T` in host memory.
unsafe fn time_host_adds<T: Element>(adder: &impl Adder, batch: &Batch) -> Result<f64> {
    let start = Instant::now();
    for first in batch.starts::<T>().take(batch.repeats) {
        // SAFETY: the caller guarantees that the arrays are valid and separate.
        let [a, b, out] = (batch.addresses).map(|address| unsafe {
            slice::from_raw_parts_mut((address as *mut T).add(first), batch.len)
        });
        adder.add_into(a, b, out)?;
    }
    Ok(start.elapsed().as_secs_f64())
}

/// The reference's dot product of the first window's inputs, which are `f32` or `f64`.
///
/// # Safety
/// The batch describes two inputs in host memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_reference_dot(batch: &Batch) -> f64 {
    let [a, b, _] = batch.addresses;
    // SAFETY: the caller guarantees that both inputs have `len` elements of this type.
    unsafe {
        match Dtype::ALL[batch.dtype] {
            Dtype::F32 => reference_dot::<f32>(
                slice::from_raw_parts(a as _, batch.len),
                slice::from_raw_parts(b as _, batch.len),
            )
            .into(),
            _ => reference_dot(
                slice::from_raw_parts(a as _, batch.len),
                slice::from_raw_parts(b as _, batch.len),
            ),
        }
    }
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
