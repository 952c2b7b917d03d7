//! A whole solver, written once. It finds how a net of springs settles under a load, and gets the same bits on a GPU
//! and on the CPU. Its three functions are in kernels/src/guide/conjugate_gradients.rs.
#![deny(unsafe_code)]

#[allow(unsafe_code, reason = "it stands in for `include_kernels!`")]
mod common;

use anyhow::{Result, ensure};
use vecadd::{Backend, Cpu, KernelOps};
use vecadd_kernels::guide::conjugate_gradients::{forces, relieve, turn};

const SIDE: u32 = 51;
const TOLERANCE: f64 = 1e-10;

/// The shifts whose forces are the load, and the steps that it took.
fn solve(backend: &Backend, load: &[f64]) -> vecadd::Result<(Vec<f64>, usize)> {
    let (mut shifts, mut residual) = (backend.zeros(load.len())?, backend.upload(load)?);
    let (mut direction, mut response) =
        (backend.clone_array(&residual)?, backend.zeros(load.len())?);
    let (mut square, mut steps) = (backend.dot_arrays(&residual, &residual)?, 0);
    let mut work = backend.zeros(1)?;
    while square.sqrt() > TOLERANCE {
        backend.reduce_arrays_into(forces, (&mut response, &direction, SIDE), &mut work)?;
        let relieved = backend.reduce_arrays(relieve, (&mut residual, &response, &work, square))?;
        let (next, distance) = relieved.unwrap_or_default();
        backend.transform_arrays(
            turn,
            (&mut shifts, &mut direction, &residual, distance, next / square),
        )?;
        (square, steps) = (next, steps + 1);
    }
    Ok((shifts.download()?, steps))
}

fn main() -> Result<()> {
    let load = Vec::from_iter((0..SIDE * SIDE).map(|i| f64::from(i * i % 1009) / 1009.0 - 0.5));
    let (shifts, steps) = solve(&common::open_guide()?, &load)?;
    let bits = shifts.iter().fold(0, |all: u64, shift| all.rotate_left(7) ^ shift.to_bits());
    println!(
        "after {steps} steps the first shift is {}, and all their bits mix to {bits:016x}",
        shifts[0]
    );

    let mut found = vec![0.0; load.len()];
    Cpu::new().reduce(forces, (&mut found, &shifts, SIDE))?;
    ensure!(
        found.iter().zip(&load).all(|(found, load)| (found - load).abs() < TOLERANCE),
        "the forces are not the load"
    );
    ensure!(solve(&Backend::Cpu(Cpu::new()), &load)? == (shifts, steps), "the CPU gets other bits");
    println!("verified: the forces balance the load, and the CPU gets the same bits");
    Ok(())
}
