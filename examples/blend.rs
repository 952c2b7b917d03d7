//! A plain function, run on whole arrays: on the GPU's own, on the host's through the pipeline, and
//! on the CPU. The function is in kernels/src/lessons/blend.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Backend, Cpu, KernelOps, Source, verify_map};
use vecadd_kernels::lessons::blend::blend;

const LEN: usize = 1_000_003;
const MOST: (f32,) = (0.75,);

fn main() -> Result<()> {
    let backend = common::open_backend()?;
    let [from, to, share] = [0.1, 0.2, 0.3].map(|speed| common::wave(LEN, speed));
    let inputs = [&from[..], &to, &share];
    let check = |place: &str, out: &[f32]| {
        let found = verify_map(blend, inputs, MOST, out)?;
        ensure!(found.passed(), "{place}: {found}");
        println!("verified, {place}: {:?} ...", &out[1..4]);
        Ok(())
    };

    check("on the CPU", &Cpu::new().map(blend, inputs, MOST)?)?;
    let Backend::Gpu(gpu) = backend else { return Ok(()) };
    check("through the GPU", &gpu.map(blend, inputs, MOST)?)?;

    let (mut on_from, on_to, on_share) =
        (gpu.upload(&from)?, gpu.upload(&to)?, gpu.upload(&share)?);
    let in_place =
        [Source::Output, Source::Array(on_to.view(..)?), Source::Array(on_share.view(..)?)];
    gpu.map_arrays_in_place(blend, in_place, MOST, &mut on_from)?;
    check("in place on the GPU", &on_from.download()?)
}
