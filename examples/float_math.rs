//! How far a GPU's `sin`, `exp` and the rest are from the CPU's, which is the tolerance to give
//! `verify_transform_within`. The kernel is in kernels/src/lessons/float_math.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd::{Backend, Cpu, Element, Geometry, KernelOps};
use vecadd_device::Math;
use vecadd_kernels::copy_scale_triad::copy;
use vecadd_kernels::lessons::float_math::{FUNCTIONS, evaluate_each};

const LEN: usize = 1 << 19;

fn main() -> Result<()> {
    common::require_gpu();
    let gpu = common::open_backend()?;
    println!("The largest difference from the CPU over {LEN} inputs, in units in the last place:");
    println!("{:16}{:>5}{:>5}", "", "f32", "f64");
    let mut over_their_limits = Vec::new();
    for (number, &(name, limit)) in FUNCTIONS.iter().enumerate() {
        let ulps = [largest_ulps::<f32>(&gpu, number)?, largest_ulps::<f64>(&gpu, number)?];
        println!("{name:16}{:>5}{:>5}", ulps[0], ulps[1]);
        over_their_limits.extend(ulps.iter().any(|&ulps| ulps > limit.into()).then_some(name));
    }
    ensure!(
        over_their_limits.is_empty(),
        "these differ more than they should: {over_their_limits:?}"
    );
    println!("verified: each is within its limit");
    Ok(())
}

fn largest_ulps<T: Element + Math>(gpu: &Backend, number: usize) -> Result<u64> {
    let [x, y] = [1, 2].map(inputs::<T>);
    let [mut on_gpu, mut on_cpu] = [x.clone(), y.clone()];
    let geometry = Geometry::covering(LEN, 256);
    // SAFETY: this kernel has no conditions.
    unsafe {
        gpu.launch::<_, T>(evaluate_each, geometry, (number, &x, &y, &mut on_gpu))?;
        Cpu::new().launch::<_, T>(evaluate_each, geometry, (number, &x, &y, &mut on_cpu))?;
    }
    // Verifying one as a copy of the other measures how far apart they are.
    Ok(vecadd::verify_transform(copy, &on_cpu, &on_gpu)?.largest_ulps)
}

/// In turn: any bits at all, a value from -1 to 1, one from -100 to 100, and an odd number of halves.
fn inputs<T: Element + Math>(salt: u64) -> Vec<T> {
    let mix = |x: u64| (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31);
    let value = |i: u64| {
        let bits = mix(mix(i + (salt << 40)));
        let unit = bits as i64 as f64 / i64::MAX as f64;
        match i % 4 {
            0 => T::from_word(bits),
            1 => T::from_f64(unit),
            2 => T::from_f64(unit * 100.0),
            _ => T::from_f64((unit * 20.0).floor() + 0.5),
        }
    };
    // Rust leaves open what `min` and others make of a signalling NaN, so every NaN is the plain one.
    let plain =
        |value: T| if value.partial_cmp(&value).is_none() { T::from_f64(f64::NAN) } else { value };
    (0..LEN as u64).map(value).map(plain).collect()
}
