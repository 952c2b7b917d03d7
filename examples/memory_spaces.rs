//! Local, shared, global and unified memory. The kernels are in
//! kernels/src/lessons/memory_spaces.rs and vector_add.rs.

mod common;

use anyhow::{Result, ensure};
use common::CustGpu;
use cust::function::FunctionAttribute::{LocalSizeBytes, SharedMemorySizeBytes};
use cust::prelude::*;
use vecadd_kernels::lessons::memory_spaces::{BLOCK, commonest_digit_count};

const GRID: u32 = 4;
const LEN: usize = GRID as usize * BLOCK;

fn main() -> Result<()> {
    let CustGpu { module, stream, .. } = &CustGpu::open()?;
    let values: Vec<u32> = (0..LEN as u32).map(|i| i.wrapping_mul(0x9e37_79b1)).collect();
    let in_global_memory = values.as_slice().as_dbuf()?;
    println!(
        "global:  {} bytes of input, which every thread reaches and the host copies to",
        size_of_val(&values[..])
    );
    let run = |kernel: &Function| {
        let out = DeviceBuffer::<u32>::zeroed(LEN)?;
        let (from, to) = (in_global_memory.as_device_ptr(), out.as_device_ptr());
        // SAFETY: whole blocks of `BLOCK`, a thread for each element, and a wait before `out` drops.
        unsafe { launch!(kernel<<<GRID, BLOCK as u32, 0, stream>>>(from, to))? };
        stream.synchronize().and_then(|()| out.as_host_vec())
    };

    let kernel = module.get_function("count_digits")?;
    ensure!(
        run(&kernel)?.into_iter().eq(values.iter().copied().map(commonest_digit_count)),
        "a count is wrong"
    );
    println!(
        "local:   {} bytes a thread, for an array indexed at run time; verified",
        kernel.get_attribute(LocalSizeBytes)?
    );

    let kernel = module.get_function("add_mirrored")?;
    let mirrored: Vec<u32> =
        values.chunks(BLOCK).flat_map(|block| block.iter().rev().copied()).collect();
    ensure!(
        vecadd::verify(&values, &mirrored, &run(&kernel)?)?.passed(),
        "a mirrored sum is wrong"
    );
    println!(
        "shared:  {} bytes a block, read after a barrier; verified",
        kernel.get_attribute(SharedMemorySizeBytes)?
    );

    // One address serves both sides, and the driver moves the pages to whichever touches them.
    let [mut a, mut b, mut out] = [
        UnifiedBuffer::new(&0.0, LEN)?,
        UnifiedBuffer::new(&0.5, LEN)?,
        UnifiedBuffer::new(&0.0, LEN)?,
    ];
    a.iter_mut().zip(&values).for_each(|(a, &value)| *a = f64::from(value));
    let [x, y, sum] = [&mut a, &mut b, &mut out].map(|buffer| buffer.as_unified_ptr());
    // SAFETY: three arrays of `LEN`, which the host leaves alone until the wait has returned.
    unsafe { launch!(module.add_by_value<<<GRID, BLOCK as u32, 0, stream>>>(x, y, sum, LEN))? };
    stream.synchronize()?;
    ensure!(vecadd::verify(&a, &b, &out)?.passed(), "the unified sum is wrong");
    println!("unified: {LEN} elements added with no copy call; verified");
    Ok(())
}
