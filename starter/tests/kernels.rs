//! `cargo test` needs no GPU and no kernel toolchain. On a GPU, add `-- --include-ignored`.

use kernels::{BLOCK, block_sum, saxpy};
use vecadd::{Cpu, Geometry, KernelOps, Result};

fn check_kernels(backend: &impl KernelOps) -> Result<()> {
    let (x, y) = ([1.0f32, 2.0, 3.0], [10.0, 20.0, 30.0]);
    let result = backend.transform(saxpy, (&x, &y, 2.0))?;
    assert_eq!(result, [12.0, 24.0, 36.0]);

    let (values, mut sums) = ([0.5f32; BLOCK + 3], [0.0f32; 2]);
    let geometry = Geometry::covering(values.len(), BLOCK as u32);
    // SAFETY: each block is one line of `BLOCK` threads.
    unsafe { backend.launch(block_sum, geometry, (&values, &mut sums))? };
    assert_eq!(sums, [0.5 * BLOCK as f32, 1.5]);
    Ok(())
}

#[test]
fn on_the_cpu() -> Result<()> {
    check_kernels(&Cpu::new())
}

#[test]
#[ignore = "needs a GPU"]
fn on_a_gpu() -> Result<()> {
    check_kernels(&vecadd::open_gpu(0)?.with_kernels(vecadd::include_kernels!())?)
}
