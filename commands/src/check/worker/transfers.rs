//! Checks the ways between host and GPU.

use crate::check::figures::Flaw;
use crate::shared::data;
use anyhow::Result;
use vecadd_host::{Adder, Gpu, verify};

/// Odd sizes, on both sides of where the library starts to stage on threads.
const SIZES: [usize; 3] = [1, 100_003, 9_000_001];

pub fn round_trips(gpu: &Gpu) -> Result<Option<Flaw>> {
    for size in SIZES {
        let sent = data::generate(size, |i| data::hash(2, i) as u8)?;
        let mut received = data::generate(size, |i| !sent[i])?;
        gpu.upload(&sent)?.download_into(&mut received)?;
        let changed = sent.iter().zip(&received).filter(|(x, y)| x != y).count();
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
        let [a, b] = data::generate_pair::<f32>(len, |i| data::random_pair(3, i))?;
        let mut out = data::generate(len, |i| data::poison(a[i], b[i]))?;
        gpu.add_into(&a, &b, &mut out)?;
        if let Some(failure) = Flaw::of(&verify(&a, &b, &out)?, format_args!("an add of {len} f32"))
        {
            return Ok(Some(failure));
        }
    }
    Ok(None)
}
