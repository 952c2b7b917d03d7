//! Gravity among bodies: as a transform, as a reduction of rows, and through shared memory. The kernels are in
//! kernels/src/guide/bodies.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Geometry, KernelOps, verify_transform};
use vecadd_kernels::guide::bodies::{Body, TILE, pull, pull_in_tiles, pull_of_all};

const COUNT: usize = 3 * TILE;

fn main() -> Result<()> {
    let (backend, wave) = (common::open_guide()?, common::wave(4 * COUNT, 0.7));
    let body = |&[x, y, z, mass]: &[f32; 4]| Body { place: [x, y * y, z * x], mass: 2.0 + mass };
    let bodies = Vec::from_iter(wave.as_chunks().0.iter().map(body));

    let exact = backend.transform(pull_of_all, (&bodies, &bodies))?;
    let found = verify_transform(pull_of_all, (&bodies, &bodies), &exact)?;
    ensure!(found.passed(), "{found}");

    let mut tiled = vec![[0.0; 3]; COUNT];
    // SAFETY: there is a thread for each body, in whole blocks of `TILE`.
    unsafe {
        backend.launch(
            pull_in_tiles,
            Geometry::covering(COUNT, TILE as u32),
            (&bodies, &mut tiled),
        )?
    };
    ensure!(tiled == exact, "the tiles give other pulls");

    // It sums in another order, and has `rsqrt`, so it is only near.
    let by_rows = backend.reduce_rows(pull, [COUNT, COUNT], &bodies)?;
    let strongest = exact.as_flattened().iter().fold(0f32, |most, part| most.max(part.abs()));
    let mut pairs = by_rows.as_flattened().iter().zip(exact.as_flattened());
    ensure!(
        pairs.all(|(near, exact)| (near - exact).abs() < 1e-5 * strongest),
        "the rows give other pulls"
    );
    println!("verified in three ways: the first body is pulled by {:?}", exact[0]);
    Ok(())
}
