//! Running totals in one pass, with atomic operations that order. The kernel is in kernels/src/guide/scan.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Geometry, KernelOps};
use vecadd_kernels::guide::scan::{BLOCK, scan};

const LEN: usize = 30_003;

fn main() -> Result<()> {
    let (backend, blocks) = (common::open_guide()?, LEN.div_ceil(BLOCK));
    let values = Vec::from_iter((0..LEN as u64).map(|i| i * i % 1009));
    let (mut sums, mut flags, mut totals) =
        (values.clone(), vec![0; blocks + 1], vec![0; 2 * blocks]);
    // SAFETY: there is a thread for each value, in blocks of `BLOCK`, with the flags and the totals that those need.
    unsafe {
        backend.launch(
            scan,
            Geometry::covering(LEN, BLOCK as u32),
            (&mut sums, &mut flags, &mut totals),
        )?
    };

    ensure!(
        sums[0] == values[0] && (1..LEN).all(|i| sums[i] == sums[i - 1] + values[i]),
        "a sum is wrong"
    );
    println!("verified: the last running total is {}", sums[LEN - 1]);
    Ok(())
}
