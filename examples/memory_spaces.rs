//! Local, shared, global and unified memory. The kernels are in
//! kernels/src/lessons/memory_spaces.rs and device_functions.rs.

mod common;

use anyhow::{Result, ensure};
use common::CustGpu;
use cust::function::FunctionAttribute::{LocalSizeBytes, SharedMemorySizeBytes};
use cust::prelude::*;
use vecadd::{Backend, Geometry, KernelOps};
use vecadd_kernels::lessons::memory_spaces::{
    BLOCK, add_mirrored, commonest_digit_count, count_digits,
};

const GRID: u32 = 4;
const LEN: usize = GRID as usize * BLOCK;

fn main() -> Result<()> {
    let backend = common::open_backend()?;
    let values: Vec<u32> = (0..LEN as u32).map(|i| i.wrapping_mul(0x9e37_79b1)).collect();
    let (geometry, mut out) = (Geometry::line(GRID, BLOCK as u32), vec![0u32; LEN]);
    println!(
        "global:  {} bytes of input, which every thread reaches and the host copies to",
        size_of_val(&values[..])
    );

    // SAFETY: there is a thread for each element.
    unsafe { backend.launch(count_digits, geometry, (&values, &mut out))? };
    ensure!(
        out.iter().copied().eq(values.iter().copied().map(commonest_digit_count)),
        "a count is wrong"
    );
    println!("local:   each thread's own array, indexed at run time; verified");

    // SAFETY: there is a thread for each element, in blocks of `BLOCK`.
    unsafe { backend.launch(add_mirrored, geometry, (&values, &mut out))? };
    let mirrored: Vec<u32> =
        values.chunks(BLOCK).flat_map(|block| block.iter().rev().copied()).collect();
    ensure!(vecadd::verify(&values, &mirrored, &out)?.passed(), "a mirrored sum is wrong");
    println!("shared:  each block's own array, read after a barrier; verified");

    if !matches!(backend, Backend::Gpu(_)) {
        println!("not run: unified memory needs a GPU");
        return Ok(());
    }
    ask_the_driver(&CustGpu::open()?, &values)
}

fn ask_the_driver(CustGpu { module, stream, .. }: &CustGpu, values: &[u32]) -> Result<()> {
    println!(
        "         the driver counts {} local bytes a thread, and {} shared bytes a block",
        module.get_function("count_digits")?.get_attribute(LocalSizeBytes)?,
        module.get_function("add_mirrored")?.get_attribute(SharedMemorySizeBytes)?
    );

    // One address serves both sides, and the driver moves the pages to whichever touches them.
    let [mut a, mut b, mut out] = [
        UnifiedBuffer::new(&0.0, LEN)?,
        UnifiedBuffer::new(&0.5, LEN)?,
        UnifiedBuffer::new(&0.0, LEN)?,
    ];
    a.iter_mut().zip(values).for_each(|(a, &value)| *a = f64::from(value));
    let [x, y, sum] = [&mut a, &mut b, &mut out].map(|buffer| buffer.as_unified_ptr());
    // SAFETY: three arrays of `LEN`, which the host leaves alone until the wait has returned.
    unsafe { launch!(module.add_by<<<GRID, BLOCK as u32, 0, stream>>>(0u32, x, y, sum, LEN))? };
    stream.synchronize()?;
    ensure!(vecadd::verify(&a, &b, &out)?.passed(), "the unified sum is wrong");
    println!("unified: {LEN} elements added with no copy call; verified");
    Ok(())
}
