//! A plain function, run on whole arrays: on the GPU's own, on the host's through the pipeline, and
//! on the CPU. The function is in kernels/src/lessons/blend.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd_host::internal::{Source, map_arrays, map_slices, verify_map};
use vecadd_kernels::lessons::blend::blend;

const LEN: usize = 1_000_003;
const MOST: (f32,) = (0.75,);

fn main() -> Result<()> {
    let gpu = common::gpu_if_any()?;
    let wave = |speed: f32| (0..LEN).map(|i| (i as f32 * speed).sin()).collect::<Vec<_>>();
    let [from, to, share] = [0.1, 0.2, 0.3].map(wave);
    let inputs = [&from[..], &to, &share];
    let check = |place: &str, out: &[f32]| {
        let found = verify_map(blend, MOST, inputs, out)?;
        ensure!(found.count == 0, "{place}: {found:?}");
        println!("verified, {place}: {:?} ...", &out[1..4]);
        Ok(())
    };

    let mut out = vec![f32::NAN; LEN];
    map_slices(&vecadd::Cpu::new(), blend, MOST, inputs.map(Source::Array), &mut out)?;
    check("on the CPU", &out)?;
    let Some(gpu) = gpu else { return Ok(()) };

    out.fill(f32::NAN);
    map_slices(&gpu, blend, MOST, inputs.map(Source::Array), &mut out)?;
    check("through the GPU", &out)?;

    let (mut on_from, on_to, on_share) =
        (gpu.upload(&from)?, gpu.upload(&to)?, gpu.upload(&share)?);
    let in_place =
        [Source::Output, Source::Array(on_to.view(..)?), Source::Array(on_share.view(..)?)];
    map_arrays(&gpu, blend, MOST, in_place, on_from.view_mut(..)?)?;
    check("in place on the GPU", &on_from.download()?)
}
