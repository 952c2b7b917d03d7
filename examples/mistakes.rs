//! Seven classic mistakes, each made for real and caught. The wrong kernels are in
//! kernels/src/lessons/mistakes.rs. This fails if a mistake goes unnoticed.

mod common;

use anyhow::{Context as _, Result, ensure};
use common::CustGpu;
use cust::device::DeviceAttribute::PageableMemoryAccess;
use cust::prelude::*;
use std::time::Instant;

const LEN: usize = 1000;
const BLOCK: u32 = 256;
/// Allocations are padded, so a small overrun faults nowhere. Marked elements after the end show it.
const GUARD_BAND: usize = 64;
const UNTOUCHED: f64 = -1.0;
const CHILD: &str = "--host-pointer";

fn main() -> Result<()> {
    let gpu = &CustGpu::open()?;
    if std::env::args().any(|argument| argument == CHILD) {
        return pass_a_host_pointer(gpu);
    }
    let wrong_in = |out: Vec<f64>| out[..LEN].iter().filter(|&&sum| sum != 3.0).count();

    println!("\n1. A block of 1280 threads");
    let refusal = add(gpu, "add_by_value", 1, 1280).err().context("the block was accepted")?;
    println!("the driver says: {refusal}");
    let launch = vecadd::Launch::default().block([1280, 1, 1]);
    println!(
        "vecadd says: {}",
        vecadd::open_gpu(0)?.with_launch(launch).err().context("the block was accepted")?
    );

    println!(
        "\n2. A copy in the wrong direction does not compile. The tests hold the compiler to this:"
    );
    include_str!("../tests/misuse/wrong_direction.stderr")
        .lines()
        .take(7)
        .for_each(|line| println!("{line}"));

    println!("\n3. Indexing by thread alone, across 4 blocks");
    report(
        wrong_in(add(gpu, "add_by_thread_alone", 4, BLOCK)?),
        "elements are wrong: each block added the first 256",
    )?;

    println!("\n4. A grid rounded down: {LEN} / {BLOCK} is 3 blocks");
    report(
        wrong_in(add(gpu, "add_by_value", LEN as u32 / BLOCK, BLOCK)?),
        "elements are wrong: use div_ceil",
    )?;

    println!("\n5. No bounds guard: the sums are right, and the driver reports nothing");
    let trampled = add(gpu, "add_unguarded", 4, BLOCK)?[LEN..]
        .iter()
        .filter(|&&value| value != UNTOUCHED)
        .count();
    report(trampled, "elements of the guard band were overwritten")?;

    println!(
        "\n6. A host pointer given to a kernel, in a child process, as a fault ruins its context"
    );
    ensure!(
        std::process::Command::new(std::env::current_exe()?).arg(CHILD).status()?.success(),
        "the child failed"
    );

    println!("\n7. Timing without synchronising");
    time_too_early(gpu)
}

fn report(count: usize, what: &str) -> Result<()> {
    ensure!(count > 0, "the mistake went unnoticed");
    println!("caught: {count} {what}");
    Ok(())
}

/// Adds 1 and 2 `LEN` times, and returns the output with its guard band.
fn add(gpu: &CustGpu, name: &str, grid: u32, block: u32) -> Result<Vec<f64>> {
    let filled = |value: f64| DeviceBuffer::from_slice(&[value; LEN + GUARD_BAND]);
    let (arrays, kernel, stream) = (
        [filled(1.0)?, filled(2.0)?, filled(UNTOUCHED)?],
        gpu.module.get_function(name)?,
        &gpu.stream,
    );
    let [a, b, out] = arrays.each_ref().map(|buffer| buffer.as_device_ptr());
    // SAFETY: the launches here overrun by less than the guard band.
    unsafe { launch!(kernel<<<grid, block, 0, stream>>>(a, b, out, LEN))? };
    stream.synchronize()?;
    Ok(arrays[2].as_host_vec()?)
}

fn pass_a_host_pointer(CustGpu { module, stream, device, .. }: &CustGpu) -> Result<()> {
    let (on_host, out) = (vec![1.5f64; LEN], DeviceBuffer::<f64>::zeroed(LEN)?);
    let address = on_host.as_ptr() as usize;
    // SAFETY: the kernel only reads the host's vector, and faults if it cannot.
    unsafe {
        launch!(module.add_by_value<<<4, BLOCK, 0, stream>>>(address, address, out.as_device_ptr(), LEN))?
    };
    if device.get_attribute(PageableMemoryAccess)? == 0 {
        let fault = stream.synchronize().err().context("the kernel did not fault")?;
        println!("caught: the launch succeeded, and the next wait says: {fault}");
    } else {
        stream.synchronize()?;
        ensure!(out.as_host_vec()? == [3.0; LEN], "the sums are wrong");
        println!(
            "no fault here: this GPU says that it can read any host memory. On most, this faults"
        );
    }
    Ok(())
}

fn time_too_early(CustGpu { module, stream, .. }: &CustGpu) -> Result<()> {
    const LONG: usize = 1 << 25;
    let (kernel, buffer) =
        (module.get_function("add_by_value")?, DeviceBuffer::<f64>::zeroed(LONG)?);
    let (values, done) = (buffer.as_device_ptr(), Event::new(EventFlags::DEFAULT)?);
    stream.synchronize()?;
    let start = Instant::now();
    // SAFETY: one array of `LONG`, doubled in place, which outlives the wait. Blocks of 8 are slow.
    unsafe { launch!(kernel<<<LONG as u32 / 8, 8, 0, stream>>>(values, values, values, LONG))? };
    let too_early = start.elapsed();
    done.record(stream)?;
    let was_running = done.query()? == EventStatus::NotReady;
    done.synchronize()?;
    ensure!(was_running, "the kernel had already ended");
    println!(
        "caught: the clock read {too_early:.1?} with the kernel still running; it ended after {:.1?}",
        start.elapsed()
    );
    Ok(())
}
