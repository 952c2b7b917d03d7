//! Threads in two and three dimensions. The kernels are in kernels/src/matrix.rs and
//! kernels/src/lessons/matrix_add.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::Gpu;
use vecadd_host::internal::{Geometry, launch, launch_on_cpu};
use vecadd_kernels::lessons::matrix_add::{NUMBERS_A_THREAD, thread_map};
use vecadd_kernels::matrix::matrix;

const ROWS: usize = 1000;
const COLUMNS: usize = 777;

fn main() -> Result<()> {
    let gpu = common::gpu_if_any()?;
    add_matrices(gpu.is_some())?;
    println!("\nElement i goes to this (block)(thread). x runs fastest, then y, then z.");
    for (axes, grid, block) in
        [(1, [4, 1, 1], [8, 1, 1]), (2, [2, 2, 1], [4, 2, 1]), (3, [1, 2, 2], [2, 2, 2])]
    {
        println!("\n{axes}-D: a grid of {:?}, blocks of {:?}", &grid[..axes], &block[..axes]);
        let digits =
            |place: &[u32]| place[..axes].iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        for (number, places) in
            places_of(gpu.as_ref(), Geometry { grid, block })?.chunks(8).enumerate()
        {
            let threads: Vec<_> =
                places.iter().map(|place| format!("({})", digits(&place[3..]))).collect();
            println!(
                "  {:>2} to {:>2}: ({}) {}",
                8 * number,
                8 * number + 7,
                digits(&places[0]),
                threads.concat()
            );
        }
    }
    Ok(())
}

fn add_matrices(has_gpu: bool) -> Result<()> {
    let a: Vec<f32> = (0..ROWS * COLUMNS).map(|i| (i / COLUMNS * 1000) as f32).collect();
    let b: Vec<f32> = (0..ROWS * COLUMNS).map(|i| (i % COLUMNS) as f32).collect();
    let mut out = vec![-1.0; a.len()];
    // x runs along a row, so that a warp reads neighbours. Neither size is a multiple of 16, so
    // the grid is rounded up, and the blocks on two edges are partly idle.
    let (width, height) = (COLUMNS.div_ceil(16) as u32, ROWS.div_ceil(16) as u32);
    let geometry = Geometry { grid: [width, height, 1], block: [16, 16, 1] };
    if has_gpu {
        // This kernel is in the library's own PTX.
        let gpu = vecadd::open_gpu(0)?;
        let (on_a, on_b, mut on_out) = (gpu.upload(&a)?, gpu.upload(&b)?, gpu.upload(&out)?);
        let arguments = (on_a.view(..)?, on_b.view(..)?, on_out.view_mut(..)?, ROWS, COLUMNS);
        // SAFETY: the three arrays are separate.
        unsafe { launch(&gpu, matrix, geometry, arguments)? };
        on_out.download_into(&mut out)?;
    } else {
        // SAFETY: the three arrays are separate.
        unsafe { launch_on_cpu(matrix, geometry, (&a[..], &b[..], &mut out[..], ROWS, COLUMNS))? };
    }
    ensure!(vecadd::verify(&a, &b, &out)?.passed(), "the sum is wrong");
    println!(
        "verified: {ROWS} rows of {COLUMNS}, added by a grid of {width}×{height} blocks of 16×16"
    );
    Ok(())
}

/// Asks each of 32 threads where it stands. A GPU's answer must be the CPU's.
fn places_of(gpu: Option<&Gpu>, geometry: Geometry) -> Result<Vec<[u32; NUMBERS_A_THREAD]>> {
    let mut numbers = vec![u32::MAX; 32 * NUMBERS_A_THREAD];
    let on_gpu = gpu.map(|gpu| gpu.upload(&numbers)).transpose()?;
    // SAFETY: this kernel has no conditions.
    unsafe { launch_on_cpu(thread_map, geometry, (&mut numbers[..],))? };
    if let Some((gpu, mut array)) = gpu.zip(on_gpu) {
        // SAFETY: this kernel has no conditions.
        unsafe { launch(gpu, thread_map, geometry, (array.view_mut(..)?,))? };
        ensure!(array.download()? == numbers, "the GPU numbers its threads differently");
    }
    Ok(numbers.as_chunks().0.to_vec())
}
