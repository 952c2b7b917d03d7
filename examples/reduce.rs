//! A sum, a maximum and an argmax, with the same bits on any GPU and on the CPU. They are in kernels/src/guide/reduce.rs.
#![deny(unsafe_code)]

#[allow(unsafe_code, reason = "it stands in for `include_kernels!`")]
mod common;

use anyhow::{Result, ensure};
use vecadd::KernelOps;
use vecadd_kernels::guide::reduce::{Peak, argmax, maximum, sum};

/// The order of every reduction, written plainly.
fn pairwise_sum(values: &[f32]) -> f32 {
    let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
    if left.is_empty() { right[0] } else { pairwise_sum(left) + pairwise_sum(right) }
}

fn main() -> Result<()> {
    let (backend, values) = (common::open_guide()?, common::wave(1_000_003, 0.7));

    let total = pairwise_sum(&values);
    ensure!(backend.reduce(sum, &values)? == Some(total), "the sum is wrong");

    let value = values.iter().copied().fold(f32::MIN, f32::max);
    ensure!(backend.reduce(maximum, &values)? == Some(value), "the maximum is wrong");

    let index = values.iter().take_while(|&&other| other < value).count();
    ensure!(backend.reduce(argmax, &values)? == Some(Peak { index, value }), "the argmax is wrong");

    println!(
        "verified, bit for bit: the sum is {total}, and the maximum is {value}, first at {index}"
    );
    Ok(())
}
