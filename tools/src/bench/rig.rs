//! The arrays that the contenders share, and how each is run, timed and verified.

use super::contender::Contender::{self, *};
use crate::data;
use crate::measure::{Link, LinkRates, Rotation};
use anyhow::{Result, bail};
use serde::Serialize;
use std::hint::black_box;
use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;
use vecadd_host::internal::{Stopwatch, copy_across_link, info_of, reference_add};
use vecadd_host::{
    Adder, Cpu, DeviceArray, Element, ErrorKind, Gpu, Kernel, Launch, PinnedBuffer, verify,
};

/// Enough consecutive adds that overlapped launches are verified as they are timed.
const VERIFIED_WINDOWS: usize = 4;

#[derive(Serialize)]
pub struct Ceilings {
    pub device_copy_gb_per_s: f64,
    #[serde(flatten)]
    pub link: Option<LinkRates>,
}

/// A rig of any element type.
pub trait Rig {
    fn contenders(&self) -> Vec<Contender>;

    /// The seconds that `repeats` adds take, each on the next window of the arrays.
    fn time(&mut self, contender: Contender, len: usize, repeats: usize) -> Result<f64>;

    /// Runs the timed code into a poisoned output, and counts the wrong elements.
    fn mismatches(&mut self, contender: Contender, len: usize) -> Result<usize>;

    fn ceilings(&mut self) -> Result<Option<Ceilings>>;
}

/// `a`, `b` and `out`, in each kind of memory.
pub struct Arenas<T> {
    host: [Vec<T>; 3],
    on_gpu: Option<OnGpu<T>>,
    rotation: Rotation,
}

struct OnGpu<T> {
    tuned: Gpu,
    simple: Gpu,
    stopwatch: Rc<Stopwatch>,
    arrays: [DeviceArray<T>; 3],
    /// `None` if the system would not pin that much.
    pinned: Option<[PinnedBuffer<T>; 3]>,
}

impl<T: Element> Arenas<T> {
    pub fn new(gpu: Option<&Gpu>, len: usize) -> Result<Self> {
        let [a, b] = data::generate_pair::<T>(len, |i| data::random_pair(0, i))?;
        let out = data::generate(len, |i| a[i])?;
        let host = [a, b, out];
        let on_gpu = gpu.map(|gpu| OnGpu::new(gpu, &host)).transpose()?;
        Ok(Self { host, on_gpu, rotation: Rotation::new(len) })
    }

    /// Adds one window: to the end on the host, or into the queue on the GPU.
    fn add(&mut self, contender: Contender, at: Range<usize>) -> vecadd_host::Result<()> {
        let [a, b, out] = self.host.each_mut().map(|values| &mut values[at.clone()]);
        match (contender, &mut self.on_gpu) {
            (CpuAllCores, _) => Cpu::new().add_into(a, b, out),
            (CpuLoop, _) | (_, None) => {
                reference_add(a, b, black_box(out));
                Ok(())
            }
            (_, Some(on_gpu)) => on_gpu.add(contender, at, a, b, out),
        }
    }

    fn add_next(
        &mut self,
        contender: Contender,
        len: usize,
        repeats: usize,
    ) -> vecadd_host::Result<()> {
        (0..repeats).try_for_each(|_| {
            let window = self.rotation.window(len);
            self.add(contender, window)
        })
    }
}

impl<T: Element> OnGpu<T> {
    fn new(gpu: &Gpu, host: &[Vec<T>; 3]) -> Result<Self> {
        let pin = |values: &[T]| {
            let mut buffer = gpu.pinned(values.len())?;
            data::fill(&mut buffer, |i| values[i]);
            Ok::<_, vecadd_host::Error>(buffer)
        };
        let [a, b, out] = host;
        let pinned = match pin(a).and_then(|a| Ok([a, pin(b)?, pin(out)?])) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => None,
            pinned => Some(pinned?),
        };
        Ok(Self {
            tuned: gpu.clone(),
            simple: gpu.with_launch(Launch::new(Kernel::Simple))?,
            stopwatch: Rc::new(Stopwatch::new(gpu)?),
            arrays: [gpu.upload(a)?, gpu.upload(b)?, gpu.zeros(out.len())?],
            pinned,
        })
    }

    fn add(
        &mut self,
        contender: Contender,
        at: Range<usize>,
        a: &[T],
        b: &[T],
        out: &mut [T],
    ) -> vecadd_host::Result<()> {
        let gpu =
            if matches!(contender, Simple | SimpleSingle) { &self.simple } else { &self.tuned };
        let [on_a, on_b, on_out] = &mut self.arrays;
        let (mut x, mut y) = (on_a.view_mut(at.clone())?, on_b.view_mut(at.clone())?);
        let mut sum = on_out.view_mut(at.clone())?;
        match (contender, &mut self.pinned) {
            (Pinned, Some([a, b, out])) => {
                gpu.add_into(&a[at.clone()], &b[at.clone()], &mut out[at])
            }
            (Pageable, _) => gpu.add_into(a, b, out),
            (CopyAddCopy, _) => {
                let queues = [gpu.queue(); 2];
                copy_across_link(queues, &mut [(a, (&mut x).into()), (b, (&mut y).into())], None)?;
                gpu.add_arrays_into(x.as_view(), y.as_view(), &mut sum)?;
                copy_across_link(queues, &mut [], Some((sum.as_view(), out)))
            }
            (RoundTrip, _) => {
                x.upload_from(a)?;
                y.upload_from(b)?;
                gpu.add_arrays_into(x.as_view(), y.as_view(), &mut sum)?;
                sum.as_view().download_into(out)
            }
            _ => gpu.add_arrays_into(x.as_view(), y.as_view(), sum),
        }
    }
}

impl<T: Element> Rig for Arenas<T> {
    fn contenders(&self) -> Vec<Contender> {
        let can_run = |contender: &Contender| match &self.on_gpu {
            None => !contender.uses_gpu(),
            Some(on_gpu) => *contender != Pinned || on_gpu.pinned.is_some(),
        };
        Contender::ALL.into_iter().filter(can_run).collect()
    }

    fn time(&mut self, contender: Contender, len: usize, repeats: usize) -> Result<f64> {
        let Some(stopwatch) =
            self.on_gpu.as_ref().filter(|_| contender.is_resident()).map(|on| on.stopwatch.clone())
        else {
            let start = Instant::now();
            self.add_next(contender, len, repeats)?;
            return Ok(start.elapsed().as_secs_f64());
        };
        if matches!(contender, SimpleSingle | TunedSingle) {
            return (0..repeats)
                .map(|_| Ok(stopwatch.time(|| self.add_next(contender, len, 1))?))
                .sum();
        }
        Ok(stopwatch.time_back_to_back(repeats, || self.add_next(contender, len, 1))?)
    }

    fn mismatches(&mut self, contender: Contender, len: usize) -> Result<usize> {
        let end = len * (self.host[0].len() / len).min(VERIFIED_WINDOWS);
        let [a, b, out] = self.host.each_mut().map(|values| &mut values[..end]);
        data::fill_with_poison(a, b, out);
        if let Some(on_gpu) = &mut self.on_gpu {
            match (contender, &mut on_gpu.pinned) {
                (Pinned, Some([.., pinned_out])) => {
                    data::fill_with_poison(a, b, &mut pinned_out[..end])
                }
                (CpuLoop | CpuAllCores | Pageable, _) => {}
                _ => on_gpu.arrays[2].view_mut(..end)?.upload_from(out)?,
            }
        }
        (0..end).step_by(len).try_for_each(|start| self.add(contender, start..start + len))?;

        let [a, b, out] = self.host.each_mut().map(|values| &mut values[..end]);
        let sums = match &self.on_gpu {
            Some(OnGpu { pinned: Some([.., pinned_out]), .. }) if contender == Pinned => {
                &pinned_out[..end]
            }
            Some(on_gpu) if contender.is_resident() => {
                on_gpu.arrays[2].view(..end)?.download_into(out).map(|()| &*out)?
            }
            _ => out,
        };
        Ok(verify(a, b, sums)?.mismatches)
    }

    fn ceilings(&mut self) -> Result<Option<Ceilings>> {
        let Some(OnGpu { tuned, arrays, pinned, .. }) = &mut self.on_gpu else { return Ok(None) };
        let mut link = Link { gpu: tuned, arrays, pinned: pinned.as_mut() };
        let (device_copy_gb_per_s, rates) = (link.measure_device_copy()?, link.measure()?);
        if link.corrupted_elements()? > 0 {
            bail!("data changed in a plain copy on {}\n  run vecadd check", info_of(tuned));
        }
        Ok(Some(Ceilings { device_copy_gb_per_s, link: rates }))
    }
}
