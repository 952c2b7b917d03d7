//! Runs the kernels on GPU 0, or on the CPU if there is none. `cargo run -- N` takes N elements.

use kernels::{BLOCK, block_sum, saxpy};
use std::process::ExitCode;
use vecadd::{Backend, Cpu, Geometry, Gpu, KernelOps};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const A: f32 = 0.3;

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<()> {
    let len: usize = match std::env::args().nth(1) {
        Some(text) => text
            .parse()
            .map_err(|_| format!("{text:?} is not a length"))?,
        None => 1 << 24,
    };
    let backend = vecadd::open_gpu_or_cpu()?.with_kernels(vecadd::include_kernels!())?;
    match &backend {
        Backend::Gpu(gpu) => println!("running on {}", gpu.name()),
        _ => println!("running on the CPU, as there is no GPU"),
    }
    let x: Vec<f32> = (0..len).map(|i| (i % 10_007) as f32 / 7.0).collect();
    let y: Vec<f32> = (0..len).map(|i| (i % 9_973) as f32 / 3.0).collect();

    let result = backend.transform(saxpy, (&x, &y, A))?;
    verify_saxpy("host slices", [&x, &y], &result)?;

    // The CPU runs a general kernel's threads one at a time, so this takes only the first values.
    let values = &x[..len.min(100_000)];
    let sums = sum_blocks(&backend, values)?;
    let total: f32 = sums.iter().sum();
    println!("block_sum: {} sums, {total} in all", sums.len());

    if let Backend::Gpu(gpu) = &backend {
        if sums != sum_blocks(&Cpu::new(), values)? {
            return Err("block_sum differs between the GPU and the CPU".into());
        }
        println!("verified: block_sum gives the same on the CPU");
        time_on_device_arrays(gpu, &x, &y)?;
    }
    Ok(())
}

fn verify_saxpy(place: &str, [x, y]: [&[f32]; 2], result: &[f32]) -> Result<()> {
    let found = vecadd::verify_transform(saxpy, (x, y, A), result)?;
    if !found.passed() {
        return Err(format!("saxpy is wrong on {place}: {found}").into());
    }
    let len = result.len();
    println!("verified: saxpy on {place}, {len} elements, bit for bit");
    Ok(())
}

fn sum_blocks(backend: &impl KernelOps, values: &[f32]) -> Result<Vec<f32>> {
    let mut sums = vec![0.0; values.len().div_ceil(BLOCK)];
    let geometry = Geometry::covering(values.len(), BLOCK as u32);
    // SAFETY: each block is one line of `BLOCK` threads.
    unsafe { backend.launch(block_sum, geometry, (values, &mut sums))? };
    Ok(sums)
}

/// Data that stays on the GPU moves at the speed of its memory. vecadd's own add is the yardstick.
fn time_on_device_arrays(gpu: &Gpu, x: &[f32], y: &[f32]) -> Result<()> {
    const LAUNCHES: usize = 50;
    let (on_x, on_y, mut out) = (gpu.upload(x)?, gpu.upload(y)?, gpu.zeros(x.len())?);
    let gb_per_s = |launch: &mut dyn FnMut() -> vecadd::Result<()>| -> Result<f64> {
        let time = gpu.time(|| (0..LAUNCHES).try_for_each(|_| launch()))?;
        Ok((LAUNCHES * 3 * size_of_val(x)) as f64 / time.as_secs_f64() / 1e9)
    };
    let (mut add, mut own) = (0f64, 0f64);
    for _ in 0..5 {
        add = gb_per_s(&mut || gpu.add_arrays_into(&on_x, &on_y, &mut out))?.max(add);
        let arguments = (&on_x, &on_y, A);
        own = gb_per_s(&mut || gpu.transform_arrays_into(saxpy, arguments, &mut out))?.max(own);
    }
    verify_saxpy("device arrays", [x, y], &out.download()?)?;
    println!("saxpy: {own:.0} GB/s; vecadd's add: {add:.0} GB/s");
    Ok(())
}
