//! One add, through three kinds of device function. The kernel is in
//! kernels/src/lessons/device_functions.rs.

mod common;

use anyhow::{Result, ensure};
use cust::prelude::*;

const LEN: usize = 100_000_000;
const BLOCK: u32 = 128;
/// 781,250 blocks would do. The spare threads fail the kernel's bounds guard and do nothing.
const GRID: u32 = 800_000;

fn main() -> Result<()> {
    let gpu = common::CustGpu::open()?;
    let (a, b) = (vec![1.23f64; LEN], vec![3.45f64; LEN]);
    let (on_a, on_b) = (DeviceBuffer::from_slice(&a)?, DeviceBuffer::from_slice(&b)?);
    let (kernel, stream) = (gpu.module.get_function("add_by")?, &gpu.stream);
    for (way, name) in (0u32..).zip(["by value", "by pointer", "by reference"]) {
        let on_sum = DeviceBuffer::zeroed(LEN)?;
        let [x, y, sum] = [&on_a, &on_b, &on_sum].map(|buffer| buffer.as_device_ptr());
        // SAFETY: these are the kernel's arguments, and each array is `LEN` long.
        unsafe { launch!(kernel<<<GRID, BLOCK, 0, stream>>>(way, x, y, sum, LEN))? };
        stream.synchronize()?;
        let found = vecadd::verify(&a, &b, &on_sum.as_host_vec()?)?;
        ensure!(found.passed(), "{name} is wrong: {found:?}");
        println!("verified: {name}");
    }
    Ok(())
}
