//! The arrays that the contenders share, and how each is run, timed and verified.

use super::contender::Contender::{self, *};
use super::op::Op;
use super::selection::Selection;
use super::workload::Workload;
use crate::shared::measure::{Clock, Effort, KernelTimer, Link, LinkRates, Rotation};
use crate::shared::{Value, data};
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use vecadd_host::element::{Dtype, Number};
use vecadd_host::probe::{
    LoadPlain, always_forwards, copy_across_link, info_of, release_held_inputs,
};
use vecadd_host::{
    Backend, Cpu, DeviceArray, DeviceViewMut, Element, ErrorKind, Gpu, Kernel, Launch,
    PinnedBuffer, plain, with_dtype,
};

/// Enough consecutive launches that those which overlap are verified as they are timed.
const VERIFIED_WINDOWS: usize = 4;
/// From this length a launch fills the GPU many times over, so only two can overlap.
const LONG_WINDOW: usize = 1 << 24;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ceilings {
    pub device_copy_gb_per_s: f64,
    #[serde(flatten)]
    pub link: Option<LinkRates>,
    pub link_ceiling_gb_per_s: Option<f64>,
}

/// The arrays of any one element type.
pub trait Fixture {
    /// Sets the operation that the other methods are about. The element type must have it.
    fn choose(&mut self, op: Op);

    fn can_run(&self, contender: Contender) -> bool;

    /// Whether the arrays have only one window of this length, so that cold and warm are the same.
    fn has_one_window(&self, len: usize) -> bool;

    /// Whether each of the three arrays is in compressible memory.
    fn compressed_arrays(&self) -> [bool; 3];

    /// The seconds for `repeats` operations. Each takes the next window of the arrays, or for a
    /// warm contender the same one.
    fn time(&mut self, contender: Contender, len: usize, repeats: usize) -> Result<f64>;

    /// The clock that `time` now uses.
    fn clock(&self, contender: Contender) -> Clock;

    /// Runs the timed code into a poisoned output, and gives the count of wrong elements, and the
    /// seconds that it took by the host's clock.
    fn verify(&mut self, contender: Contender, len: usize) -> Result<(usize, f64)>;

    /// Undoes what [`TunedHolding`] did to the GPU's cache.
    fn release_cache(&self) -> Result<()>;

    fn ceilings(&mut self, effort: Effort) -> Result<Option<Ceilings>>;
}

/// A fixture whose arrays have `len` elements.
pub fn prepare(
    dtype: Dtype,
    gpu: Option<&Gpu>,
    load_plain: LoadPlain,
    len: usize,
    selection: &Selection,
) -> Result<Box<dyn Fixture>> {
    Ok(match dtype {
        Dtype::F32 => {
            let mut arenas = Arenas::<f32>::new(gpu, len, selection, Workload::of)?;
            if let Some(on_gpu) = arenas.on_gpu.as_mut().filter(|_| len <= plain::LONGEST) {
                let plain = load_plain(&on_gpu.tuned)?;
                on_gpu.plain =
                    Some(Box::new(move |a, b, sum, views| plain.copy_add_copy(a, b, sum, views)));
            }
            Box::new(arenas)
        }
        Dtype::F64 => Box::new(Arenas::<f64>::new(gpu, len, selection, Workload::of)?),
        _ => {
            with_dtype!(dtype, T => Box::new(Arenas::<T>::new(gpu, len, selection, |_| Workload::add())?))
        }
    })
}

/// `a`, `b` and `out`, in each kind of memory.
struct Arenas<T> {
    host: [Vec<T>; 3],
    on_gpu: Option<OnGpu<T>>,
    rotation: Rotation,
    workload: Workload<T>,
    workload_of: fn(Op) -> Workload<T>,
}

type PlainSteps<T> = dyn Fn(&[T], &[T], &mut [T], [DeviceViewMut<T>; 3]) -> vecadd_host::Result<()>;

struct OnGpu<T> {
    /// The plain kernel is for `f32`. Other types make the same copies around the tuned one.
    plain: Option<Box<PlainSteps<T>>>,
    /// The only one that may turn round: that would warm the others' data.
    warm: Gpu,
    tuned: Gpu,
    simple: Gpu,
    holding: Gpu,
    pipeline: Backend,
    timer: Rc<KernelTimer>,
    arrays: [DeviceArray<T>; 3],
    /// `None` if no row needs them, or the system would not pin that much.
    pinned: Option<[PinnedBuffer<T>; 3]>,
}

impl<T: Value> Arenas<T> {
    fn new(
        gpu: Option<&Gpu>,
        len: usize,
        selection: &Selection,
        workload_of: fn(Op) -> Workload<T>,
    ) -> Result<Self> {
        // Pinning is slow and keeps one core busy, so the others make the inputs meanwhile.
        let (mut pinned, pinner) = (Ok(None), gpu.filter(|_| selection.has(Pinned)));
        let host = std::thread::scope(|scope| {
            let pin = || {
                pinned = pinner
                    .map(|gpu| Ok([gpu.pinned(len)?, gpu.pinned(len)?, gpu.pinned(len)?]))
                    .transpose()
            };
            std::thread::Builder::new().spawn_scoped(scope, pin)?;
            let [a, b] = selection.fill.inputs::<T>(len, 0)?;
            let out = data::generate(len, |i| a[i])?;
            anyhow::Ok([a, b, out])
        })?;
        let on_gpu = gpu.map(|gpu| OnGpu::new(gpu, &host, pinned)).transpose()?;
        Ok(Self {
            host,
            on_gpu,
            rotation: Rotation::new(len),
            workload: Workload::add(),
            workload_of,
        })
    }

    /// Does one window: to the end on the host, or into the queue on the GPU.
    fn run(&mut self, contender: Contender, at: Range<usize>) -> vecadd_host::Result<()> {
        let (work, [a, b, out]) = (&self.workload, &mut self.host);
        let (a, b, out) = (&a[at.clone()], &b[at.clone()], &mut out[work.written(&at)]);
        match (contender, &mut self.on_gpu) {
            (CpuAllCores | CpuAllCoresWarm, _) => {
                (work.on_slices)(&Backend::Cpu(Cpu::new()), a, b, out)
            }
            (CpuLoop | CpuLoopWarm, _) | (_, None) => {
                (work.cpu_loop)(a, b, out);
                Ok(())
            }
            (_, Some(on_gpu)) => on_gpu.run(contender, work, at, [a, b], out),
        }
    }

    fn run_next(&mut self, contender: Contender, len: usize) -> vecadd_host::Result<()> {
        let window = if contender.is_warm() { 0..len } else { self.rotation.window(len) };
        self.run(contender, window)
    }

    /// Puts values in the contender's output that all differ from the right ones.
    fn poison(&mut self, contender: Contender, at: Range<usize>) -> Result<()> {
        let ([a, b, out], written) = (&mut self.host, self.workload.written(&at));
        let out = match &mut self.on_gpu {
            Some(OnGpu { pinned: Some([.., pinned]), .. }) if contender == Pinned => {
                &mut pinned[written.clone()]
            }
            _ => &mut out[written.clone()],
        };
        let spoil = |out: &mut T, expected| *out = data::other_than(expected);
        self.workload.beside_reference(&a[at.clone()], &b[at], out, spoil);
        let passes_through_arrays =
            contender.is_resident() || matches!(contender, CopyAddCopy | RoundTrip);
        if let Some(on_gpu) = self.on_gpu.as_mut().filter(|_| passes_through_arrays) {
            on_gpu.arrays[2].view_mut(written.clone())?.upload_from(&self.host[2][written])?;
        }
        Ok(())
    }

    fn count_wrong(&mut self, contender: Contender, at: Range<usize>) -> Result<usize> {
        let ([a, b, out], written) = (&mut self.host, self.workload.written(&at));
        let mut out = &mut out[written.clone()];
        match &mut self.on_gpu {
            Some(OnGpu { pinned: Some([.., pinned]), .. }) if contender == Pinned => {
                out = &mut pinned[written]
            }
            Some(OnGpu { arrays, .. }) if contender.is_resident() => {
                arrays[2].view(written)?.download_into(out)?
            }
            _ => {}
        }
        let wrong = AtomicUsize::new(0);
        self.workload.beside_reference(&a[at.clone()], &b[at], out, |got, expected| {
            if !got.is_same(expected) {
                wrong.fetch_add(1, Ordering::Relaxed);
            }
        });
        Ok(wrong.into_inner())
    }
}

impl<T: Element> OnGpu<T> {
    fn new(
        gpu: &Gpu,
        host: &[Vec<T>; 3],
        pinned: vecadd_host::Result<Option<[PinnedBuffer<T>; 3]>>,
    ) -> Result<Self> {
        let mut pinned = match pinned {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => None,
            pinned => pinned?,
        };
        for (buffer, values) in pinned.iter_mut().flatten().zip(host) {
            data::fill(buffer, |i| values[i]);
        }
        let [a, b, out] = host;
        let (warm, gpu) = (gpu.clone(), &always_forwards(gpu));
        Ok(Self {
            plain: None,
            warm,
            tuned: gpu.clone(),
            simple: gpu.with_launch(Launch::new(Kernel::Simple))?,
            holding: gpu.with_launch(Launch::default().hold_inputs(true))?,
            pipeline: Backend::Gpu(gpu.clone()),
            timer: Rc::new(KernelTimer::new(gpu)?),
            arrays: [gpu.upload(a)?, gpu.upload(b)?, gpu.zeros(out.len())?],
            pinned,
        })
    }

    fn run(
        &mut self,
        contender: Contender,
        work: &Workload<T>,
        at: Range<usize>,
        [a, b]: [&[T]; 2],
        out: &mut [T],
    ) -> vecadd_host::Result<()> {
        let gpu = match contender {
            Simple | SimpleSingle => &self.simple,
            TunedHolding => &self.holding,
            _ if contender.is_warm() => &self.warm,
            _ => &self.tuned,
        };
        let [on_a, on_b, on_out] = &mut self.arrays;
        let (mut x, mut y) = (on_a.view_mut(at.clone())?, on_b.view_mut(at.clone())?);
        let mut result = on_out.view_mut(work.written(&at))?;
        match (contender, &mut self.pinned) {
            (Pinned, Some([a, b, out])) => {
                (work.on_slices)(&self.pipeline, &a[at.clone()], &b[at.clone()], &mut out[at])
            }
            (Pageable, _) => (work.on_slices)(&self.pipeline, a, b, out),
            (CopyAddCopy, _) if let Some(plain) = &self.plain => plain(a, b, out, [x, y, result]),
            (CopyAddCopy, _) => {
                let queues = [gpu.queue(); 2];
                copy_across_link(queues, &mut [(a, (&mut x).into()), (b, (&mut y).into())], None)?;
                (work.on_arrays)(gpu, x.as_view(), y.as_view(), (&mut result).into())?;
                copy_across_link(queues, &mut [], Some((result.as_view(), out)))
            }
            (RoundTrip, _) => {
                x.upload_from(a)?;
                if work.op.inputs() > 1 {
                    y.upload_from(b)?;
                }
                (work.on_arrays)(gpu, x.as_view(), y.as_view(), (&mut result).into())?;
                result.as_view().download_into(out)
            }
            _ => (work.on_arrays)(gpu, x.as_view(), y.as_view(), result),
        }
    }
}

impl<T: Value> Fixture for Arenas<T> {
    fn choose(&mut self, op: Op) {
        self.workload = (self.workload_of)(op);
    }

    fn can_run(&self, contender: Contender) -> bool {
        match &self.on_gpu {
            None => !contender.uses_gpu(),
            Some(on_gpu) => contender != Pinned || on_gpu.pinned.is_some(),
        }
    }

    fn has_one_window(&self, len: usize) -> bool {
        2 * len > self.host[0].len()
    }

    fn compressed_arrays(&self) -> [bool; 3] {
        self.on_gpu
            .as_ref()
            .map_or([false; 3], |on| on.arrays.each_ref().map(DeviceArray::is_compressible))
    }

    fn time(&mut self, contender: Contender, len: usize, repeats: usize) -> Result<f64> {
        let bytes = self.workload.op.arrays() * len * size_of::<T>();
        let timer =
            self.on_gpu.as_ref().filter(|_| contender.is_resident()).map(|on| on.timer.clone());
        let run = &mut || self.run_next(contender, len);
        match (timer, contender) {
            (Some(timer), SimpleSingle | TunedSingle) => timer.one_by_one(repeats, bytes, run),
            (Some(timer), TunedRepeated) => timer.in_a_loop(repeats, bytes, run),
            (Some(timer), _) => timer.back_to_back(repeats, bytes, run),
            (None, _) => {
                // Other contenders have had the cache meanwhile. Work that fills a whole sample
                // is too large for that to matter.
                if contender.is_warm() && repeats > 1 {
                    run()?;
                }
                let start = Instant::now();
                (0..repeats).try_for_each(|_| run())?;
                Ok(start.elapsed().as_secs_f64())
            }
        }
    }

    fn clock(&self, contender: Contender) -> Clock {
        self.on_gpu
            .as_ref()
            .filter(|_| contender.is_resident())
            .map_or(Clock::Host, |on| on.timer.clock())
    }

    fn verify(&mut self, contender: Contender, len: usize) -> Result<(usize, f64)> {
        let overlapping = if len < LONG_WINDOW { VERIFIED_WINDOWS } else { 2 };
        let most = if contender.is_resident() { overlapping } else { 1 };
        let count = (self.host[0].len() / len).min(most);
        let windows = || (0..count).map(|number| number * len..(number + 1) * len);
        windows().try_for_each(|at| self.poison(contender, at))?;
        let start = Instant::now();
        windows().try_for_each(|at| self.run(contender, at))?;
        let seconds = start.elapsed().as_secs_f64();
        Ok((windows().map(|at| self.count_wrong(contender, at)).sum::<Result<_>>()?, seconds))
    }

    fn release_cache(&self) -> Result<()> {
        Ok(self.on_gpu.iter().try_for_each(|on_gpu| release_held_inputs(&on_gpu.tuned))?)
    }

    fn ceilings(&mut self, effort: Effort) -> Result<Option<Ceilings>> {
        let Some(OnGpu { tuned, arrays, pinned, timer, .. }) = &mut self.on_gpu else {
            return Ok(None);
        };
        let mut link = Link { gpu: tuned, arrays, pinned: pinned.as_mut() };
        let (device_copy_gb_per_s, rates) =
            (link.measure_device_copy(timer, effort)?, link.measure(timer, effort)?);
        if link.corrupted_elements()? > 0 {
            bail!("data changed in a plain copy on {}\n  run vecadd check", info_of(tuned));
        }
        let link_ceiling_gb_per_s = rates.as_ref().map(LinkRates::ceiling_gb_per_s);
        Ok(Some(Ceilings { device_copy_gb_per_s, link: rates, link_ceiling_gb_per_s }))
    }
}
