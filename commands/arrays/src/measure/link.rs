//! Measures bare copies: within the GPU, and across its link to the host.

use super::kernel::KernelTimer;
use super::sampling::{Effort, sample_interleaved};
use crate::verification::count_differing;
use crate::{data, units};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use vecadd_host::element::Dtype;
use vecadd_host::probe::{copy_across_link, queue_device_copy};
use vecadd_host::{DeviceArray, Gpu, PinnedBuffer};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LinkRates {
    pub upload_gb_per_s: f64,
    pub download_gb_per_s: f64,
    /// Two arrays up and one down at once, each in one copy, with all three counted.
    pub link_floor_gb_per_s: f64,
}

/// The speed of a trip up and back down. Uploads alone vary by a third on a sound virtual machine,
/// which would look like a bad link.
pub fn there_and_back(upload_gb_per_s: f64, download_gb_per_s: f64) -> f64 {
    2.0 / (upload_gb_per_s.recip() + download_gb_per_s.recip())
}

impl LinkRates {
    /// What no add of host data can pass, however well the two directions overlap: two of its three
    /// arrays must go up, and one must come down.
    pub fn ceiling_gb_per_s(&self) -> f64 {
        3.0 * (self.upload_gb_per_s / 2.0).min(self.download_gb_per_s)
    }
}

/// Three arrays of one length on each side. The first two go up, and the third comes down.
pub struct Link<'a> {
    pub gpu: &'a Gpu,
    pub arrays: &'a mut [DeviceArray<u8>; 3],
    pub pinned: Option<&'a mut [PinnedBuffer<u8>; 3]>,
}

impl Link<'_> {
    /// GB/s, counting bytes read and written. It leaves the first array in the third.
    pub fn measure_device_copy(&mut self, timer: &KernelTimer, effort: Effort) -> Result<f64> {
        let [from, _, to] = &mut *self.arrays;
        let bytes = 2 * from.len();
        let copy = &mut || queue_device_copy(self.gpu.queue(), (&*from).into(), (&mut *to).into());
        Ok(units::gb_per_s(bytes, timer.median(effort, bytes, copy)?))
    }

    /// `None` with no pinned buffers. It leaves the device's third array in the host's.
    pub fn measure(&mut self, timer: &KernelTimer, effort: Effort) -> Result<Option<LinkRates>> {
        let Some([a, b, out]) = self.pinned.as_deref_mut() else { return Ok(None) };
        let [on_a, on_b, on_out] = &mut *self.arrays;
        let (timed, beside) = (self.gpu.queue(), &self.gpu.new_queue()?);
        data::copy(a, out);
        data::spoil(Dtype::U8, out);
        let bytes = a.len();
        let summaries = sample_interleaved(3, effort, |which, repeats| {
            timer.in_one_batch(repeats, bytes, &mut || {
                let mut uploads = [(&a[..], (&mut *on_a).into()), (&b[..], (&mut *on_b).into())];
                let download = Some(((&*on_out).into(), &mut out[..]));
                match which {
                    0 => copy_across_link([timed; 2], &mut uploads[..1], None),
                    1 => copy_across_link([timed; 2], &mut [], download),
                    _ => copy_across_link([timed, beside], &mut uploads, download),
                }
            })
        })?;
        Ok(Some(LinkRates {
            upload_gb_per_s: units::gb_per_s(bytes, summaries[0].median),
            download_gb_per_s: units::gb_per_s(bytes, summaries[1].median),
            link_floor_gb_per_s: units::add_gb_per_s(bytes, summaries[2].median),
        }))
    }

    /// After both measurements: how many elements of this type did not survive the trip up, across and down.
    pub fn corrupted_elements(&mut self, dtype: Dtype) -> Result<usize> {
        let differing = |x: &[u8], y: &[u8]| count_differing(dtype, x, y);
        let [on_a, on_b, on_out] = &*self.arrays;
        let Some([a, b, out]) = self.pinned.as_deref_mut() else {
            return Ok(differing(&on_a.download()?, &on_out.download()?));
        };
        let mut corrupted = differing(a, out);
        for (uploaded, source) in [(on_a, a), (on_b, b)] {
            uploaded.download_into(out)?;
            corrupted += differing(source, out);
        }
        Ok(corrupted)
    }
}
