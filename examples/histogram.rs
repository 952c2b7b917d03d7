//! Counts bytes with atomic operations. The kernel is in kernels/src/guide/histogram.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Geometry, KernelOps};
use vecadd_kernels::guide::histogram::{BINS, histogram};

fn main() -> Result<()> {
    let backend = common::open_guide()?;
    let words: Vec<u32> = common::wave(100_003, 0.7).into_iter().map(f32::to_bits).collect();
    let mut counts = [0u32; BINS];
    // SAFETY: each block is one line of `BINS` threads.
    unsafe { backend.launch(histogram, Geometry::line(32, BINS as u32), (&words, &mut counts))? };

    let mut expected = [0; BINS];
    words
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .for_each(|byte| expected[usize::from(byte)] += 1);
    ensure!(counts == expected, "a count is wrong");
    println!("verified: the counts begin {:?}", &counts[..4]);
    Ok(())
}
