use vecadd::{Backend, DeviceArray, KernelOps, Result};

#[vecadd_device::transform]
fn shift(x: u32, #[scalar] bits: u32) -> u32 {
    x << bits
}

#[vecadd_device::transform]
fn scale(x: f32, factor: f32) -> f32 {
    x * factor
}

fn a_device_array_for_a_slice(backend: &Backend, x: &DeviceArray<u32>) -> Result<Vec<u32>> {
    backend.transform(shift, (x, 1))
}

fn a_slice_for_a_device_array(backend: &Backend, x: &[u32]) -> Result<DeviceArray<u32>> {
    backend.transform_arrays(shift, (x, 1))
}

fn a_usize_for_a_u32(backend: &Backend, x: &[u32]) -> Result<Vec<u32>> {
    backend.transform(shift, (x, x.len()))
}

fn a_number_for_an_array(backend: &Backend, x: &[f32]) -> Result<Vec<f32>> {
    backend.transform(scale, (x, 2.0))
}

fn main() {}
