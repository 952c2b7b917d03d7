//! A launch behind a safe function. The kernel is in kernels/src/lessons/square.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::Gpu;
use vecadd_host::internal::{Geometry, launch, launch_on_cpu};
use vecadd_kernels::lessons::square;

const LARGEST_BLOCK: usize = 1024;

/// Safe to call with any slice: it checks what the kernel takes on trust.
fn square(gpu: Option<&Gpu>, values: &mut [f32]) -> Result<()> {
    ensure!(
        (1..=LARGEST_BLOCK).contains(&values.len()),
        "one block takes 1 to {LARGEST_BLOCK} elements, not {}",
        values.len()
    );
    let geometry = Geometry::line(1, values.len() as u32);
    let Some(gpu) = gpu else {
        // SAFETY: one block, with a thread for each element.
        return Ok(unsafe { launch_on_cpu(square::square, geometry, (values,)) }?);
    };
    let mut array = gpu.upload(values)?;
    // SAFETY: one block, with a thread for each element.
    unsafe { launch(gpu, square::square, geometry, (array.view_mut(..)?,))? };
    Ok(array.download_into(values)?)
}

fn main() -> Result<()> {
    let gpu = common::gpu_if_any()?;
    let mut values: Vec<f32> = (0..LARGEST_BLOCK).map(|i| i as f32).collect();
    square(gpu.as_ref(), &mut values)?;
    ensure!(
        values.iter().enumerate().all(|(i, &value)| value == (i * i) as f32),
        "a square is wrong"
    );
    println!("verified: {:?} ... {:?}", &values[..6], values[LARGEST_BLOCK - 1]);

    match square(gpu.as_ref(), &mut [0.0; LARGEST_BLOCK + 1]) {
        Err(refusal) => println!("refused: {refusal}"),
        Ok(()) => anyhow::bail!("too long a vector was accepted"),
    }
    Ok(())
}
