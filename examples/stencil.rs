//! A function that reads its neighbours, with the data kept on the GPU between steps. It is in kernels/src/guide/stencil.rs.
#![deny(unsafe_code)]

#[allow(unsafe_code, reason = "it stands in for `include_kernels!`")]
mod common;

use anyhow::{Result, ensure};
use vecadd_kernels::guide::stencil::diffuse;

const LEN: usize = 100_003;
const STEPS: usize = 20;
const RATE: f32 = 0.25;

fn main() -> Result<()> {
    let (backend, start) = (common::open_guide()?, common::wave(LEN, 1.0));
    let step = |rod, _| backend.transform_arrays(diffuse, (&rod, RATE));
    let end = (0..STEPS).try_fold(backend.upload(&start)?, step)?.download()?;

    let mut expected = start;
    for _ in 0..STEPS {
        let inner =
            expected.windows(3).map(|near| near[1] + RATE * (near[0] - 2.0 * near[1] + near[2]));
        expected = [&expected[..1], &Vec::from_iter(inner), &expected[LEN - 1..]].concat();
    }
    ensure!(end == expected, "the rod differs from a plain loop's");
    println!("verified, bit for bit: after {STEPS} steps the rod begins {:?}", &end[..3]);
    Ok(())
}
