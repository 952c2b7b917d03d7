//! The GPU's part of a run.

use super::arrays::{HostArrays, timed};
use super::report::GpuFigures;
use super::request::Request;
use crate::shared::Identity;
use anyhow::Result;
use std::ops::Range;
use vecadd_arrays::measure::{self, Clock, Effort, HOST_CLOCK_WARNING, KernelTimer, Rotation};
use vecadd_arrays::verification::Mismatches;
use vecadd_arrays::{add, bytes_of};
use vecadd_arrays::{host_memory, units};
use vecadd_host::element::Dtype;
use vecadd_host::probe::{
    always_forwards, free_memory_of, geometry_of_add, info_of, queue_device_copy,
};
use vecadd_host::{DeviceArray, Geometry, Gpu};

/// Starting this many threads takes a large GPU several seconds, even with nothing to add.
const SLOW_THREAD_COUNT: u128 = 1 << 42;

/// The run's data is at the start of each array. The rest lets timed launches rotate.
pub struct DeviceArrays {
    /// With the launch that was asked for.
    pub gpu: Gpu,
    /// `None` in place, where `out` starts as the first input.
    a: Option<DeviceArray<u8>>,
    b: DeviceArray<u8>,
    out: DeviceArray<u8>,
    dtype: Dtype,
    len: usize,
}

impl DeviceArrays {
    pub fn new(gpu: &Gpu, request: &Request, what: &str) -> Result<Self> {
        let gpu =
            always_forwards(&gpu.with_launch(request.launch)?.with_compression(request.compress));
        let Request { dtype, len, .. } = *request;
        let info = info_of(&gpu);
        // An integrated GPU's memory must also hold the host's three arrays.
        let for_host = if info.is_integrated { 3 * len * dtype.size() } else { 0 };
        let free = free_memory_of(gpu.ordinal())?.saturating_sub(for_host);
        let bytes_a_place = if request.in_place { 2 } else { 3 } * dtype.size();
        // With less than this to rotate through, the L2 would flatter the kernel's time.
        let needed = bytes_a_place as u128 * len as u128 + 3 * info.l2_size as u128;
        host_memory::require_within(needed, free as u128, what, &format!("memory on {info}"))?;
        let rotated = measure::footprint(info.l2_size, false).min(free / 2).max(3 * info.l2_size);
        let arena = || gpu.zeros(len.max(rotated / bytes_a_place) * dtype.size());
        let (a, b, out) = ((!request.in_place).then(arena).transpose()?, arena()?, arena()?);
        Ok(Self { gpu, a, b, out, dtype, len })
    }

    pub fn arrays(&self) -> impl Iterator<Item = &DeviceArray<u8>> {
        self.a.iter().chain([&self.b, &self.out])
    }

    pub fn measure(
        mut self,
        host: &mut HostArrays,
        warn: &dyn Fn(String),
    ) -> Result<(Geometry, Mismatches, GpuFigures)> {
        let (bytes, first) = (host.a.len(), self.a.as_ref().unwrap_or(&self.out));
        let views = [first.view(..bytes)?, self.b.view(..bytes)?, self.out.view(..bytes)?];
        let geometry = geometry_of_add(&self.gpu, self.dtype, views)?;
        if geometry.threads() >= SLOW_THREAD_COUNT {
            warn(format!(
                "a launch of {} threads will take very long",
                units::grouped(geometry.threads())
            ));
        }

        // This upload also sets up the staging pool, which the timed ones then find ready.
        host.reset_output();
        self.out.view_mut(..bytes)?.upload_from(&host.out)?;
        let (uploaded, upload_seconds) = timed(|| {
            self.a.as_mut().unwrap_or(&mut self.out).view_mut(..bytes)?.upload_from(&host.a)?;
            self.b.view_mut(..bytes)?.upload_from(&host.b)
        });
        uploaded?;
        self.launch(0..self.len)?;
        self.gpu.synchronize()?;
        let (downloaded, download_seconds) =
            timed(|| self.out.view(..bytes)?.download_into(&mut host.out));
        downloaded?;
        let mut found = host.verify();

        let timer = KernelTimer::new(&self.gpu)?;
        let kernel_seconds = self.time_kernel(&timer)?;
        if timer.clock() == Clock::Host {
            warn(HOST_CLOCK_WARNING.into());
        }
        // The first pass warms up. A wrong result is kept for the report, and ends the run.
        let mut host_to_host_seconds = None;
        for _ in 0..2 {
            if found.count == 0 {
                host.reset_output();
                let (added, seconds) = timed(|| host.add_with(&self.gpu));
                host_to_host_seconds = Some(added.map(|()| seconds)?);
                found = host.verify();
            }
        }

        let gpu = Identity::from(info_of(&self.gpu));
        let kernel_gb_per_s = units::add_gb_per_s(bytes, kernel_seconds);
        let compressed = self.arrays().any(DeviceArray::is_compressible);
        let percent_of_peak = gpu.percent_of_peak(kernel_gb_per_s).filter(|_| !compressed);
        let figures = GpuFigures {
            ordinal: self.gpu.ordinal(),
            gpu,
            compressed,
            upload_seconds,
            kernel_seconds,
            kernel_clock: timer.clock(),
            kernel_gb_per_s,
            percent_of_peak,
            download_seconds,
            host_to_host_seconds,
            plain_seconds: None,
        };
        Ok((geometry, found, figures))
    }

    fn launch(&mut self, window: Range<usize>) -> vecadd_host::Result<()> {
        let at = bytes_of(self.dtype, &window);
        let a = self.a.as_ref().map(|a| a.view(at.clone())).transpose()?;
        add::on_views(&self.gpu, self.dtype, a, self.b.view(at.clone())?, self.out.view_mut(at)?)
    }

    fn time_kernel(&mut self, timer: &KernelTimer) -> Result<f64> {
        // Zeros would be quicker to move than real data, so the run's own is repeated all along.
        for array in self.a.iter_mut().chain([&mut self.b, &mut self.out]) {
            let mut filled = self.len * self.dtype.size();
            while (1..array.len()).contains(&filled) {
                let more = filled.min(array.len() - filled);
                let (done, rest) = array.view_mut(..filled + more)?.split_at(filled)?;
                queue_device_copy(self.gpu.queue(), done.as_view().view(..more)?, rest)?;
                filled += more;
            }
        }
        let (bytes, mut rotation) =
            (3 * self.len * self.dtype.size(), Rotation::new(self.out.len() / self.dtype.size()));
        timer.median(Effort::BRIEF, bytes, &mut || self.launch(rotation.window(self.len)))
    }
}
