//! Nine classic mistakes, each made for real and caught. The wrong kernels are in
//! kernels/src/lessons/mistakes.rs. The last two mistakes need a GPU. This fails if one goes unnoticed.

mod common;

use anyhow::{Context as _, Result, ensure};
use common::CustGpu;
use cust::device::DeviceAttribute::PageableMemoryAccess;
use cust::prelude::*;
use std::time::Instant;
use vecadd::{Backend, Cpu, Geometry, KernelOps};
use vecadd_kernels::lessons::mistakes::{
    self, add_by_thread_alone, add_unguarded, reverse_returning_early, shift_with_no_barrier,
};

const LEN: usize = 1000;
const BLOCK: u32 = mistakes::BLOCK as u32;
const CHILD: &str = "--host-pointer";

fn main() -> Result<()> {
    if std::env::args().any(|argument| argument == CHILD) {
        return pass_a_host_pointer(&CustGpu::open()?);
    }
    let backend = common::open_backend()?;

    println!(
        "\n1. A copy in the wrong direction does not compile. The tests hold the compiler to this:"
    );
    include_str!("../tests/misuse/cases/wrong_direction.stderr")
        .lines()
        .take(7)
        .for_each(|line| println!("{line}"));

    make_mistakes_in_kernels(&Cpu::new())?;

    if !matches!(backend, Backend::Gpu(_)) {
        println!("\nnot run: the last two mistakes need a GPU");
        return Ok(());
    }
    println!(
        "\n8. A host pointer given to a kernel, in a child process, as a fault ruins its context"
    );
    ensure!(
        std::process::Command::new(std::env::current_exe()?).arg(CHILD).status()?.success(),
        "the child failed"
    );

    println!("\n9. Timing without synchronising");
    time_too_early(&CustGpu::open()?)
}

fn make_mistakes_in_kernels(cpu: &Cpu) -> Result<()> {
    let (a, b, whole) = ([1.0; LEN], [2.0; LEN], Geometry::covering(LEN, BLOCK));
    let mut sums = [[0.0; LEN]; 4];
    let [refused, repeated, cut_short, overrun] = &mut sums;
    // SAFETY: the CPU runs one thread at a time, and stops at a bad index, barrier or shared access.
    unsafe {
        println!("\n2. A block of 1280 threads");
        expect_error(cpu.launch(add_unguarded, Geometry::line(1, 1280), (&a, &b, refused)))?;

        println!("\n3. Indexing by thread alone, across 4 blocks");
        cpu.launch(add_by_thread_alone, whole, (&a, &b, &mut *repeated))?;
        expect_wrong_sums(repeated, "each block added the first 256")?;

        println!("\n4. A grid rounded down: {LEN} / {BLOCK} is 3 blocks");
        cpu.launch(
            add_unguarded,
            Geometry::line(LEN as u32 / BLOCK, BLOCK),
            (&a, &b, &mut *cut_short),
        )?;
        expect_wrong_sums(cut_short, "use Geometry::covering")?;

        println!("\n5. No bounds guard. Through a raw pointer, a GPU would often not notice");
        expect_error(cpu.launch(add_unguarded, whole, (&a, &b, overrun)))?;

        println!("\n6. A return before a barrier");
        expect_error(cpu.launch(reverse_returning_early, whole, (&mut a.clone(),)))?;

        println!("\n7. No barrier between a write and another thread's read");
        expect_error(cpu.launch(shift_with_no_barrier, whole, (&mut a.clone(),)))
    }
}

fn expect_error(launch: vecadd::Result<()>) -> Result<()> {
    println!("caught: {}", launch.err().context("the mistake went unnoticed")?);
    Ok(())
}

fn expect_wrong_sums(sums: &[f64], advice: &str) -> Result<()> {
    let count = sums.iter().filter(|&&sum| sum != 3.0).count();
    ensure!(count > 0, "the mistake went unnoticed");
    println!("caught: {count} elements are wrong: {advice}");
    Ok(())
}

fn pass_a_host_pointer(CustGpu { module, stream, device, .. }: &CustGpu) -> Result<()> {
    let (on_host, out) = (vec![1.5f64; LEN], DeviceBuffer::<f64>::zeroed(LEN)?);
    let address = on_host.as_ptr() as usize;
    // SAFETY: the kernel only reads the host's vector, and faults if it cannot.
    unsafe {
        launch!(module.add_by<<<4, BLOCK, 0, stream>>>(0u32, address, address, out.as_device_ptr(), LEN))?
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
    let (kernel, buffer) = (module.get_function("add_by")?, DeviceBuffer::<f64>::zeroed(LONG)?);
    let (values, done) = (buffer.as_device_ptr(), Event::new(EventFlags::DEFAULT)?);
    stream.synchronize()?;
    let start = Instant::now();
    // SAFETY: one array of `LONG`, doubled in place, which outlives the wait. Blocks of 8 are slow.
    unsafe {
        launch!(kernel<<<LONG as u32 / 8, 8, 0, stream>>>(0u32, values, values, values, LONG))?
    };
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
