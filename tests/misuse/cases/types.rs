use vecadd::{Adder, Gpu, Result};

fn types_differ(gpu: &Gpu, a: &[f32], b: &[i32]) -> Result<Vec<f32>> {
    gpu.add(a, b)
}

fn other_ptx_in_safe_code() -> Result<Gpu> {
    vecadd::open_gpu_with_ptx(0, "")
}

fn main() {}
