//! Estimates π by a reduction over a range, with no array. The kernels are in kernels/src/guide/monte_carlo.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Geometry, KernelOps};
use vecadd_kernels::guide::monte_carlo::{count_hits, hits, philox};

const SAMPLES: usize = 200_003;
const SEED: [u32; 2] = [2026, 12];

fn main() -> Result<()> {
    // The first of the answers that Random123, the authors' library, lists.
    ensure!(
        philox([0; 4], [0; 2]) == [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
        "it is not Philox"
    );
    let backend = common::open_guide()?;
    let found = backend.reduce(hits, (0..SAMPLES, SEED))?.unwrap_or(0);
    ensure!(
        found == (0..SAMPLES).map(|sample| hits::call(sample, SEED)).sum(),
        "the count is wrong"
    );

    let mut by_hand = [0];
    // SAFETY: a block is whole warps.
    unsafe { backend.launch(count_hits, Geometry::line(4, 64), (SAMPLES, SEED, &mut by_hand))? };
    ensure!(by_hand == [found], "the general kernel's count is wrong");
    println!("verified: π is about {:.3}", 2.0 * found as f64 / SAMPLES as f64);
    Ok(())
}
