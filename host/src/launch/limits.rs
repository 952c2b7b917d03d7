//! Refuses a grid or a block that the GPU would refuse, in words that say why.

use crate::driver::{GpuInfo, Limits, too_much_shared_memory};
use crate::error::{Error, ErrorKind, Result};
use std::fmt::Display;
use vecadd_device::Geometry;

/// Checks against a GPU, or with `None` against CUDA's own limits. The two texts say how to mend a
/// block and a grid that are too large.
pub fn require_within_limits(
    geometry: Geometry,
    gpu: Option<&GpuInfo>,
    [smaller_block, smaller_grid]: [&str; 2],
) -> Result<()> {
    let (limits, owner): (_, &dyn Display) =
        gpu.map_or((Limits::CUDA, &"CUDA"), |gpu| (gpu.limits, gpu));
    let invalid =
        |message: String, fix: &str| Err(Error::new(ErrorKind::InvalidLaunch, message).note(fix));
    let Geometry { grid, block, .. } = geometry;
    let (threads, most) = (Geometry::new([1; 3], block).threads(), limits.threads_per_block);
    if threads > most.into() {
        let message =
            format!("a block of {threads} threads is too large for {owner}, which allows {most}");
        return invalid(message, smaller_block);
    }
    for (name, sizes, limits, fix) in
        [("block", block, limits.block, smaller_block), ("grid", grid, limits.grid, smaller_grid)]
    {
        for ((axis, size), limit) in ["x", "y", "z"].into_iter().zip(sizes).zip(limits) {
            if size == 0 {
                return invalid(
                    format!("the {name}'s {axis} is 0"),
                    "each dimension must be at least 1",
                );
            }
            if size > limit {
                let message = format!(
                    "a {name} {axis} of {size} is too large for {owner}, which allows {limit}"
                );
                return invalid(message, fix);
            }
        }
    }
    if geometry.shared_bytes > limits.shared_bytes {
        return Err(too_much_shared_memory(geometry.shared_bytes, owner, limits.shared_bytes));
    }
    let threads = geometry.threads();
    if threads > 1 << 63 {
        return invalid(
            format!("a launch of {threads} threads is over the limit of 2^63"),
            smaller_grid,
        );
    }
    Ok(())
}

/// Checks the launch of a user's kernel. A grid that is 0 blocks wide covers no elements, and is valid.
pub fn has_work(geometry: Geometry, gpu: Option<&GpuInfo>) -> Result<bool> {
    let [width, height, depth] = geometry.grid;
    let fixes = ["use a smaller block", "use a smaller grid, and give each thread more work"];
    require_within_limits(
        Geometry::new([width.max(1), height, depth], geometry.block)
            .with_shared_bytes(geometry.shared_bytes),
        gpu,
        fixes,
    )?;
    Ok(width > 0)
}
