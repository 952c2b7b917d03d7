//! Multiplies matrices in tiles, and on a GPU shows what that costs. The kernel is in kernels/src/guide/matmul.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Backend, Geometry, KernelOps};
use vecadd_kernels::guide::matmul::{TILE, matmul};

fn geometry(size: usize) -> Geometry {
    let (tiles, tile) = ((size / TILE) as u32, TILE as u32);
    Geometry::new([tiles, tiles, 1], [tile, tile, 1])
}

fn main() -> Result<()> {
    let (backend, size) = (common::open_guide()?, 2 * TILE);
    let [a, b, mut product] = [0.1, 0.2, 0.3].map(|speed| common::wave(size * size, speed));
    // SAFETY: the matrices have that size, which is whole tiles, and there is a thread for each element.
    unsafe { backend.launch(matmul, geometry(size), (&a, &b, &mut product, size))? };

    let expected = |i: usize| {
        (0..size).fold(0.0, |sum, k| a[i / size * size + k].mul_add(b[k * size + i % size], sum))
    };
    ensure!(product.iter().copied().eq((0..size * size).map(expected)), "an element is wrong");
    println!("verified, bit for bit: the product begins {:?}", &product[..3]);

    let Backend::Gpu(gpu) = backend else { return Ok(()) };
    let size = 32 * TILE;
    let (a, mut product) =
        (gpu.upload(&common::wave(size * size, 0.1))?, gpu.zeros::<f32>(size * size)?);
    // SAFETY: as above.
    let time = gpu.time(|| unsafe {
        gpu.launch_on_arrays(matmul, geometry(size), (&a, &a, &mut product, size))
    })?;
    println!("{size} by {size} takes {time:.1?}\n{}", gpu.resources(matmul)?[0]);
    Ok(())
}
