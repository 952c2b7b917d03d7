//! A whole solver, written once. It finds how a chain of springs settles under a load, and gets the same bits on a GPU
//! and on the CPU. Its two functions are in kernels/src/guide/conjugate_gradients.rs.
#![deny(unsafe_code)]

#[allow(unsafe_code, reason = "it stands in for `include_kernels!`")]
mod common;

use anyhow::{Result, ensure};
use vecadd::{Backend, Cpu, KernelOps};
use vecadd_kernels::guide::conjugate_gradients::{forces, turn};

const LEN: usize = 100_003;
const TIE: f64 = 0.05;
const TOLERANCE: f64 = 1e-10;

/// The shifts whose forces are the load, and the steps that it took.
fn solve(backend: &Backend, load: &[f64]) -> vecadd::Result<(Vec<f64>, usize)> {
    let (mut shifts, mut residual) = (backend.zeros(load.len())?, backend.upload(load)?);
    let mut direction = backend.clone_array(&residual)?;
    let (mut square, mut steps) = (backend.dot_arrays(&residual, &residual)?, 0);
    while square.sqrt() > TOLERANCE {
        let response = backend.transform_arrays(forces, (&direction, TIE))?;
        let distance = square / backend.dot_arrays(&direction, &response)?;
        backend.triad_arrays_in_place(&mut shifts, distance, &direction)?;
        backend.triad_arrays_in_place(&mut residual, -distance, &response)?;
        let next = backend.dot_arrays(&residual, &residual)?;
        backend.transform_arrays(turn, (&mut direction, &residual, next / square))?;
        (square, steps) = (next, steps + 1);
    }
    Ok((shifts.download()?, steps))
}

fn main() -> Result<()> {
    let load = Vec::from_iter((0..LEN).map(|i| (i * i % 1009) as f64 / 1009.0 - 0.5));
    let (shifts, steps) = solve(&common::open_guide()?, &load)?;
    let bits = shifts.iter().fold(0, |all: u64, shift| all.rotate_left(7) ^ shift.to_bits());
    println!(
        "after {steps} steps the first shift is {}, and all their bits mix to {bits:016x}",
        shifts[0]
    );

    let found = Cpu::new().transform(forces, (&shifts, TIE))?;
    ensure!(
        found.iter().zip(&load).all(|(found, load)| (found - load).abs() < TOLERANCE),
        "the forces are not the load"
    );
    ensure!(solve(&Backend::Cpu(Cpu::new()), &load)? == (shifts, steps), "the CPU gets other bits");
    println!("verified: the forces balance the load, and the CPU gets the same bits");
    Ok(())
}
