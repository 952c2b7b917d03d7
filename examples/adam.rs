//! Element-wise functions of mixed types, with three arrays changed in place. They are in kernels/src/guide/adam.rs.
#![deny(unsafe_code)]

#[allow(unsafe_code, reason = "it stands in for `include_kernels!`")]
mod common;

use anyhow::{Result, ensure};
use vecadd::{KernelOps, verify_transform};
use vecadd_kernels::guide::adam::{Step, adam, choose, to_bf16};

const LEN: usize = 1_000_003;
const STEP: Step = Step { rate: 1e-3, decay: [0.9, 0.999], epsilon: 1e-8 };

fn main() -> Result<()> {
    let backend = common::open_guide()?;
    let (raw, zeros) = (common::wave(LEN, 0.3), vec![0.0; LEN]);
    let is_trained: Vec<bool> = (0..LEN).map(|i| i % 10 != 0).collect();

    let gradient = backend.transform(choose, (&is_trained, &raw, &zeros))?;
    let found = verify_transform(choose, (&is_trained, &raw, &zeros), &gradient)?;
    ensure!(found.passed(), "the mask: {found}");

    let before = common::wave(LEN, 0.1);
    let (mut weight, mut mean, mut square) = (before.clone(), zeros.clone(), zeros.clone());
    backend.transform(adam, (&mut weight, &mut mean, &mut square, &gradient, STEP))?;
    let found = verify_transform(
        adam,
        (&before, &zeros, &zeros, &gradient, STEP),
        (&weight, &mean, &square),
    )?;
    ensure!(found.passed(), "the step: {found}");

    let short = backend.transform(to_bf16, &weight)?;
    let found = verify_transform(to_bf16, &weight, &short)?;
    ensure!(found.passed(), "the cast: {found}");

    println!(
        "verified, bit for bit: weight 1 went from {} to {}, or {} as a bf16",
        before[1], weight[1], short[1]
    );
    Ok(())
}
