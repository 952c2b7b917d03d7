//! A launch behind a safe function. The kernel is in kernels/src/lessons/square.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Backend, Geometry, KernelOps};
use vecadd_kernels::lessons::square;

const LARGEST_BLOCK: usize = 1024;

/// Safe to call with any slice: it checks what the kernel takes on trust.
fn square(backend: &Backend, values: &mut [f32]) -> Result<()> {
    ensure!(
        (1..=LARGEST_BLOCK).contains(&values.len()),
        "one block takes 1 to {LARGEST_BLOCK} elements, not {}",
        values.len()
    );
    let geometry = Geometry::line(1, values.len() as u32);
    // SAFETY: one block, with a thread for each element.
    Ok(unsafe { backend.launch(square::square, geometry, (values,)) }?)
}

fn main() -> Result<()> {
    let backend = common::open_backend()?;
    let mut values: Vec<f32> = (0..LARGEST_BLOCK).map(|i| i as f32).collect();
    square(&backend, &mut values)?;
    ensure!(
        values.iter().enumerate().all(|(i, &value)| value == (i * i) as f32),
        "a square is wrong"
    );
    println!("verified: {:?} ... {:?}", &values[..6], values[LARGEST_BLOCK - 1]);

    match square(&backend, &mut [0.0; LARGEST_BLOCK + 1]) {
        Err(refusal) => println!("refused: {refusal}"),
        Ok(()) => anyhow::bail!("too long a vector was accepted"),
    }
    Ok(())
}
