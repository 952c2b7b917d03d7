//! What the order of accesses and the size of a block do to bandwidth. The kernel is in
//! kernels/src/lessons/access_patterns.rs.

mod common;

use anyhow::{Result, ensure};
use common::CustGpu;
use cust::prelude::*;
use vecadd_kernels::lessons::access_patterns::{COALESCED, RANDOM, STRIDE_2};

/// 768 MiB in all, far more than any L2 holds.
const LEN: usize = 1 << 26;
const LAUNCHES: usize = 5;

fn main() -> Result<()> {
    let CustGpu { module, stream, device, .. } = &CustGpu::open()?;
    println!("GPU 0: {}", device.name()?);
    let kernel = module.get_function("add_in_pattern")?;
    let (start, stop) = (Event::new(EventFlags::DEFAULT)?, Event::new(EventFlags::DEFAULT)?);
    let noise = |salt: u32| {
        (0..LEN as u32)
            .map(|i| 1.0 + (i ^ salt).wrapping_mul(0x9e37_79b1) as f32)
            .collect::<Vec<_>>()
    };
    let (a, b, mut out) = (noise(1), noise(2), vec![0.0; LEN]);
    let (on_a, on_b, mut on_out) =
        (a.as_slice().as_dbuf()?, b.as_slice().as_dbuf()?, out.as_slice().as_dbuf()?);

    let mut measure = |label: &str, pattern: u32, block: u32| {
        on_out.set_zero()?;
        let [x, y, sum] = [&on_a, &on_b, &on_out].map(|buffer| buffer.as_device_ptr());
        // The first launch warms up, so the clock starts after it.
        for launch in 0..=LAUNCHES {
            // SAFETY: three arrays of `LEN`, a power of two, which outlive the wait.
            unsafe {
                launch!(kernel<<<LEN as u32 / block, block, 0, stream>>>(x, y, sum, LEN, pattern))?
            };
            if launch == 0 {
                start.record(stream)?;
            }
        }
        stop.record(stream)?;
        stop.synchronize()?;
        on_out.copy_to(&mut out)?;
        ensure!(vecadd::verify(&a, &b, &out)?.passed(), "{label} is wrong");
        let bytes = LAUNCHES * 3 * size_of_val(&a[..]);
        println!(
            "  {label:<14}{:>7.0} GB/s, verified",
            bytes as f64 / stop.elapsed(&start)?.as_secs_f64() / 1e9
        );
        Ok(())
    };

    println!("Memory comes in sectors of 32 bytes, whether or not a warp uses all of each:");
    for (label, pattern) in [("coalesced", COALESCED), ("stride 2", STRIDE_2), ("random", RANDOM)] {
        measure(label, pattern, 256)?;
    }
    println!("A warp is 32 threads, and a multiprocessor holds and starts only so many blocks:");
    (2..=10)
        .map(|power| 1 << power)
        .try_for_each(|block| measure(&format!("block of {block}"), COALESCED, block))
}
