//! The arrays that the contenders share, and how each is run, timed and verified.

use super::contender::Contender::{self, *};
use super::kernel::{Clock, KernelTimer};
use super::link::{Link, LinkRates};
use super::op::Op;
use super::rotation::Rotation;
use super::sampling::Effort;
use super::workload::{OnViews, Workload};
use crate::bytes::{Bytes, bytes_of};
use crate::data;
use crate::fill::Fill;
use crate::verification::count_differing;
use anyhow::{Result, bail};
use bytemuck::{cast_slice, cast_slice_mut};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use vecadd_host::element::Dtype;
use vecadd_host::probe::{
    LoadPlain, PlainPath, always_forwards, cast_view_mut, copy_across_link, info_of,
    release_held_inputs,
};
use vecadd_host::{Backend, Cpu, DeviceArray, ErrorKind, Gpu, Kernel, Launch, PinnedBuffer, plain};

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

/// `a`, `b` and `out`, in each kind of memory.
pub struct Fixture {
    host: [Bytes; 3],
    on_gpu: Option<OnGpu>,
    len: usize,
    rotation: Rotation,
    work: Workload,
}

struct OnGpu {
    /// The plain kernel is for `f32`. Other types make the same copies around the tuned one.
    plain: Option<PlainPath>,
    /// The only one that may turn round: that would warm the others' data.
    warm: Gpu,
    tuned: Gpu,
    simple: Gpu,
    holding: Gpu,
    pipeline: Backend,
    timer: Rc<KernelTimer>,
    launch: OnViews,
    arrays: [DeviceArray<u8>; 3],
    /// `None` if no row needs them, or the system would not pin that much.
    pinned: Option<[PinnedBuffer<u8>; 3]>,
}

impl Fixture {
    /// Its arrays have `len` elements.
    pub fn new(
        dtype: Dtype,
        len: usize,
        fill: &Fill,
        gpu: Option<&Gpu>,
        pins: bool,
        load_plain: LoadPlain,
    ) -> Result<Self> {
        // Pinning is slow and keeps one core busy, so the others make the inputs meanwhile.
        let (mut pinned, bytes) = (Ok(None), len * dtype.size());
        let three = |gpu: &Gpu| Ok([gpu.pinned(bytes)?, gpu.pinned(bytes)?, gpu.pinned(bytes)?]);
        let host = std::thread::scope(|scope| {
            let pin = || pinned = gpu.filter(|_| pins).map(three).transpose();
            std::thread::Builder::new().spawn_scoped(scope, pin)?;
            let [a, b] = fill.inputs(dtype, len, 0)?;
            let out = data::copy_of(&a)?;
            anyhow::Ok([a, b, out])
        })?;
        let work = Workload { op: Op::Add, dtype };
        let mut on_gpu = gpu.map(|gpu| OnGpu::new(gpu, work, &host, pinned)).transpose()?;
        if let Some(on_gpu) =
            on_gpu.as_mut().filter(|_| dtype == Dtype::F32 && len <= plain::LONGEST)
        {
            on_gpu.plain = Some(load_plain(&on_gpu.tuned)?);
        }
        Ok(Self { host, on_gpu, len, rotation: Rotation::new(len), work })
    }

    /// Sets the operation that the other methods are about. The element type must have it.
    pub fn choose(&mut self, op: Op) {
        self.work.op = op;
        self.on_gpu.iter_mut().for_each(|on_gpu| on_gpu.launch = self.work.on_views());
    }

    pub fn can_run(&self, contender: Contender) -> bool {
        match &self.on_gpu {
            None => !contender.uses_gpu(),
            Some(on_gpu) => contender != Pinned || on_gpu.pinned.is_some(),
        }
    }

    /// Whether the arrays have only one window of this length, so that cold and warm are the same.
    pub fn has_one_window(&self, len: usize) -> bool {
        2 * len > self.len
    }

    /// Whether each of the three arrays is in compressible memory.
    pub fn compressed_arrays(&self) -> [bool; 3] {
        self.on_gpu
            .as_ref()
            .map_or([false; 3], |on| on.arrays.each_ref().map(DeviceArray::is_compressible))
    }

    /// The seconds for `repeats` operations. Each takes the next window of the arrays, or for a
    /// warm contender the same one.
    pub fn time(&mut self, contender: Contender, len: usize, repeats: usize) -> Result<f64> {
        let bytes = self.work.op.arrays() * len * self.work.dtype.size();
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

    /// The clock that `time` now uses.
    pub fn clock(&self, contender: Contender) -> Clock {
        self.on_gpu
            .as_ref()
            .filter(|_| contender.is_resident())
            .map_or(Clock::Host, |on| on.timer.clock())
    }

    /// Runs the timed code into a poisoned output, and gives the count of wrong elements, and the
    /// seconds that it took by the host's clock.
    pub fn verify(&mut self, contender: Contender, len: usize) -> Result<(usize, f64)> {
        let overlapping = if len < LONG_WINDOW { VERIFIED_WINDOWS } else { 2 };
        let most = if contender.is_resident() { overlapping } else { 1 };
        let (count, bytes) = ((self.len / len).min(most), len * self.work.dtype.size());
        let windows = || (0..count).map(move |number| number * bytes..(number + 1) * bytes);
        windows().try_for_each(|at| self.poison(contender, at))?;
        let start = Instant::now();
        windows().try_for_each(|at| self.run(contender, at))?;
        let seconds = start.elapsed().as_secs_f64();
        Ok((windows().map(|at| self.count_wrong(contender, at)).sum::<Result<_>>()?, seconds))
    }

    /// Undoes what [`TunedHolding`] did to the GPU's cache.
    pub fn release_cache(&self) -> Result<()> {
        Ok(self.on_gpu.iter().try_for_each(|on_gpu| release_held_inputs(&on_gpu.tuned))?)
    }

    pub fn ceilings(&mut self, effort: Effort) -> Result<Option<Ceilings>> {
        let Some(OnGpu { tuned, arrays, pinned, timer, .. }) = &mut self.on_gpu else {
            return Ok(None);
        };
        let mut link = Link { gpu: tuned, arrays, pinned: pinned.as_mut() };
        let (device_copy_gb_per_s, rates) =
            (link.measure_device_copy(timer, effort)?, link.measure(timer, effort)?);
        if link.corrupted_elements(Dtype::U8)? > 0 {
            bail!("data changed in a plain copy on {}\n  run vecadd check", info_of(tuned));
        }
        let link_ceiling_gb_per_s = rates.as_ref().map(LinkRates::ceiling_gb_per_s);
        Ok(Some(Ceilings { device_copy_gb_per_s, link: rates, link_ceiling_gb_per_s }))
    }

    /// Does one window of bytes: to the end on the host, or into the queue on the GPU.
    fn run(&mut self, contender: Contender, at: Range<usize>) -> vecadd_host::Result<()> {
        let (work, [a, b, out]) = (self.work, &mut self.host);
        let (a, b, out) = (&a[at.clone()], &b[at.clone()], &mut out[work.written(&at)]);
        match (contender, &mut self.on_gpu) {
            (CpuAllCores | CpuAllCoresWarm, _) => {
                work.on_slices(&Backend::Cpu(Cpu::new()), a, b, out)
            }
            (CpuLoop | CpuLoopWarm, _) | (_, None) => {
                work.cpu_loop(a, b, out);
                Ok(())
            }
            (_, Some(on_gpu)) => on_gpu.run(contender, work, at, [a, b], out),
        }
    }

    fn run_next(&mut self, contender: Contender, len: usize) -> vecadd_host::Result<()> {
        let window = if contender.is_warm() { 0..len } else { self.rotation.window(len) };
        self.run(contender, bytes_of(self.work.dtype, &window))
    }

    /// Puts values in the contender's output that all differ from the right ones.
    fn poison(&mut self, contender: Contender, at: Range<usize>) -> Result<()> {
        let ([a, b, out], written) = (&mut self.host, self.work.written(&at));
        let out = match &mut self.on_gpu {
            Some(OnGpu { pinned: Some([.., pinned]), .. }) if contender == Pinned => {
                &mut pinned[written.clone()]
            }
            _ => &mut out[written.clone()],
        };
        self.work.beside_reference([&a[at.clone()], &b[at]], out, &|out, expected| {
            out.copy_from_slice(expected);
            data::spoil(self.work.dtype, out);
        });
        let passes_through_arrays =
            contender.is_resident() || matches!(contender, CopyAddCopy | RoundTrip);
        if let Some(on_gpu) = self.on_gpu.as_mut().filter(|_| passes_through_arrays) {
            on_gpu.arrays[2].view_mut(written.clone())?.upload_from(&self.host[2][written])?;
        }
        Ok(())
    }

    fn count_wrong(&mut self, contender: Contender, at: Range<usize>) -> Result<usize> {
        let ([a, b, out], written) = (&mut self.host, self.work.written(&at));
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
        self.work.beside_reference([&a[at.clone()], &b[at]], out, &|got, expected| {
            wrong.fetch_add(count_differing(self.work.dtype, got, expected), Ordering::Relaxed);
        });
        Ok(wrong.into_inner())
    }
}

impl OnGpu {
    fn new(
        gpu: &Gpu,
        work: Workload,
        host: &[Bytes; 3],
        pinned: vecadd_host::Result<Option<[PinnedBuffer<u8>; 3]>>,
    ) -> Result<Self> {
        let mut pinned = match pinned {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => None,
            pinned => pinned?,
        };
        for (buffer, values) in pinned.iter_mut().flatten().zip(host) {
            data::copy(values, buffer);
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
            launch: work.on_views(),
            timer: Rc::new(KernelTimer::new(gpu)?),
            arrays: [gpu.upload::<u8>(a)?, gpu.upload::<u8>(b)?, gpu.zeros(out.len())?],
            pinned,
        })
    }

    fn run(
        &mut self,
        contender: Contender,
        work: Workload,
        at: Range<usize>,
        [a, b]: [&[u8]; 2],
        out: &mut [u8],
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
                work.on_slices(&self.pipeline, &a[at.clone()], &b[at.clone()], &mut out[at])
            }
            (Pageable, _) => work.on_slices(&self.pipeline, a, b, out),
            (CopyAddCopy, _) if let Some(plain) = &self.plain => plain.copy_add_copy(
                cast_slice(a),
                cast_slice(b),
                cast_slice_mut(out),
                [x, y, result].map(cast_view_mut),
            ),
            (CopyAddCopy, _) => {
                let queues = [gpu.queue(); 2];
                copy_across_link(queues, &mut [(a, (&mut x).into()), (b, (&mut y).into())], None)?;
                (self.launch)(gpu, x.as_view(), y.as_view(), (&mut result).into())?;
                copy_across_link(queues, &mut [], Some((result.as_view(), out)))
            }
            (RoundTrip, _) => {
                x.upload_from(a)?;
                if work.op.inputs() > 1 {
                    y.upload_from(b)?;
                }
                (self.launch)(gpu, x.as_view(), y.as_view(), (&mut result).into())?;
                result.as_view().download_into(out)
            }
            _ => (self.launch)(gpu, x.as_view(), y.as_view(), result),
        }
    }
}
