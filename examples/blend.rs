//! A function that changes an array in place, on host slices and on device arrays. It is in kernels/src/lessons/blend.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{KernelOps, verify_transform};
use vecadd_kernels::lessons::blend::blend;

const LEN: usize = 1_000_003;
const MOST: f32 = 0.75;

fn main() -> Result<()> {
    let backend = common::open_backend()?;
    let [from, to, share] = [0.1, 0.2, 0.3].map(|speed| common::wave(LEN, speed));
    let check = |place: &str, out: &[f32]| {
        let found = verify_transform(blend, (&from, &to, &share, MOST), out)?;
        ensure!(found.passed(), "{place}: {found}");
        println!("verified, {place}: {:?} ...", &out[1..4]);
        Ok(())
    };

    let mut blended = from.clone();
    backend.transform(blend, (&mut blended, &to, &share, MOST))?;
    check("on slices", &blended)?;

    let mut blended = backend.upload(&from)?;
    backend.transform_arrays(
        blend,
        (&mut blended, &backend.upload(&to)?, &backend.upload(&share)?, MOST),
    )?;
    check("on device arrays", &blended.download()?)
}
