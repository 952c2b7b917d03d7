//! A softmax of each row, by warp shuffles, with the row in shared memory. The kernel is in kernels/src/guide/softmax.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Geometry, KernelOps};
use vecadd_kernels::guide::softmax::{BLOCK, softmax};

const ROWS: usize = 3;
/// A row takes 51 KiB, which is past the usual 48. Cards from before 2017 refuse that.
const COLUMNS: usize = 13_001;

fn main() -> Result<()> {
    let (backend, scores) = (common::open_guide()?, common::wave(ROWS * COLUMNS, 0.7));
    let mut shares = vec![0f32; scores.len()];
    let geometry = Geometry::line(ROWS as u32, BLOCK).with_shared_bytes(COLUMNS * size_of::<f32>());
    // SAFETY: each row has a block of `BLOCK` threads, with shared memory for it.
    unsafe { backend.launch(softmax, geometry, (&scores, &mut shares, COLUMNS as u32))? };

    // `exp` comes from different libraries on the two sides, so this takes a tolerance.
    for (scores, shares) in scores.chunks(COLUMNS).zip(shares.chunks(COLUMNS)) {
        let total: f64 = scores.iter().map(|&score| f64::from(score).exp()).sum();
        let is_near = |(&score, &share)| {
            (f64::from(share) * total / f64::from(score).exp() - 1.0).abs() < 1e-6
        };
        ensure!(scores.iter().zip(shares).all(is_near), "a share is wrong");
    }
    println!("verified, to a millionth: the shares begin {:?}", &shares[..3]);
    Ok(())
}
