//! Threads in two and three dimensions. The kernels are in kernels/src/matrix.rs and
//! kernels/src/lessons/matrix_add.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Backend, Cpu, Geometry, KernelOps};
use vecadd_kernels::lessons::matrix_add::{NUMBERS_A_THREAD, thread_map};
use vecadd_kernels::matrix::matrix;

const ROWS: usize = 1000;
const COLUMNS: usize = 777;

fn main() -> Result<()> {
    let backend = common::open_backend()?;
    add_matrices(&backend)?;
    println!("\nElement i goes to this (block)(thread). x runs fastest, then y, then z.");
    for (axes, grid, block) in
        [(1, [4, 1, 1], [8, 1, 1]), (2, [2, 2, 1], [4, 2, 1]), (3, [1, 2, 2], [2, 2, 2])]
    {
        println!("\n{axes}-D: a grid of {:?}, blocks of {:?}", &grid[..axes], &block[..axes]);
        let digits =
            |place: &[u32]| place[..axes].iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        for (number, places) in
            places_of(&backend, Geometry::new(grid, block))?.chunks(8).enumerate()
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

fn add_matrices(backend: &Backend) -> Result<()> {
    let a: Vec<f32> = (0..ROWS * COLUMNS).map(|i| (i / COLUMNS * 1000) as f32).collect();
    let b: Vec<f32> = (0..ROWS * COLUMNS).map(|i| (i % COLUMNS) as f32).collect();
    let mut out = vec![-1.0; a.len()];
    // x runs along a row, so that a warp reads neighbours. Neither size is a multiple of 16, so
    // the grid is rounded up, and the blocks on two edges are partly idle.
    let (width, height) = (COLUMNS.div_ceil(16) as u32, ROWS.div_ceil(16) as u32);
    let geometry = Geometry::new([width, height, 1], [16, 16, 1]);
    // SAFETY: the three arrays are separate.
    unsafe { backend.launch(matrix, geometry, (&a, &b, &mut out, ROWS, COLUMNS))? };
    ensure!(vecadd::verify(&a, &b, &out)?.passed(), "the sum is wrong");
    println!(
        "verified: {ROWS} rows of {COLUMNS}, added by a grid of {width}×{height} blocks of 16×16"
    );
    Ok(())
}

/// Asks each of 32 threads where it stands. A GPU's answer must be the CPU's.
fn places_of(backend: &Backend, geometry: Geometry) -> Result<Vec<[u32; NUMBERS_A_THREAD]>> {
    let [mut numbers, mut on_cpu] = [[u32::MAX; 32 * NUMBERS_A_THREAD]; 2];
    // SAFETY: this kernel has no conditions.
    unsafe {
        backend.launch(thread_map, geometry, (&mut numbers,))?;
        Cpu::new().launch(thread_map, geometry, (&mut on_cpu,))?;
    }
    ensure!(numbers == on_cpu, "the GPU numbers its threads differently");
    Ok(numbers.as_chunks().0.to_vec())
}
