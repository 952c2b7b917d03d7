//! Checks the ways between host and GPU.

use crate::check::figures::Flaw;
use anyhow::Result;
use vecadd_arrays::verification::{count_differing, verify};
use vecadd_arrays::{Bytes, Fill, add, data};
use vecadd_host::Gpu;
use vecadd_host::element::Dtype::{F32, U8, U64};

/// Odd sizes, on both sides of where the library starts to stage on threads.
const SIZES: [usize; 3] = [1, 100_003, 9_000_001];

pub fn round_trips(gpu: &Gpu) -> Result<Option<Flaw>> {
    for size in SIZES {
        // Of words, since no random element is zero, and a byte may be.
        let mut sent = data::random(U64, size.div_ceil(size_of::<u64>()), 2)?;
        sent.resize(size);
        let mut received = data::copy_of(&sent)?;
        data::spoil(U8, &mut received);
        gpu.upload(&sent)?.download_into(&mut received)?;
        let changed = count_differing(U8, &sent, &received);
        if changed > 0 {
            return Ok(Some(Flaw::new(
                format!("{changed} of {size} bytes came back changed"),
                changed,
            )));
        }
    }
    Ok(None)
}

pub fn host_adds(gpu: &Gpu) -> Result<Option<Flaw>> {
    for len in SIZES.map(|size| size.div_ceil(size_of::<f32>())) {
        let [a, b] = Fill::Random.inputs(F32, len, 3)?;
        let mut out = Bytes::zeros(a.len())?;
        data::fill_with_poison(F32, &a, &b, &mut out);
        add::on_slices(gpu, F32, Some(&a), &b, &mut out)?;
        if let Some(failure) =
            Flaw::of(verify(F32, &a, &b, &out), format_args!("an add of {len} f32"))
        {
            return Ok(Some(failure));
        }
    }
    Ok(None)
}
