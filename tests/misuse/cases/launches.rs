use vecadd::{DeviceView, DeviceViewMut, Geometry, Gpu, KernelOps, Result};
use vecadd_kernels::{add::add, lessons::square::square};

unsafe fn an_argument_too_many(gpu: &Gpu, at: Geometry, values: DeviceViewMut<f32>) -> Result<()> {
    unsafe { gpu.launch_on_arrays(square, at, (values, 3u32)) }
}

unsafe fn the_wrong_element_type(gpu: &Gpu, at: Geometry, values: DeviceViewMut<f64>) -> Result<()> {
    unsafe { gpu.launch_on_arrays(square, at, (values,)) }
}

unsafe fn an_input_for_an_output(gpu: &Gpu, at: Geometry, values: DeviceView<f32>) -> Result<()> {
    unsafe { gpu.launch_on_arrays(square, at, (values,)) }
}

unsafe fn host_memory_for_the_gpu(gpu: &Gpu, at: Geometry, values: &mut [f32]) -> Result<()> {
    unsafe { gpu.launch_on_arrays(square, at, (values,)) }
}

fn an_input_too_few(gpu: &Gpu, a: &[f32], out: &mut [f32]) -> Result<()> {
    gpu.transform_into(add, a, out)
}

vecadd_device::kernel! {
    unsafe fn a_tuple_for_a_value(_thread: vecadd_device::Thread, _factors: (f32, f32)) {}
}

fn main() {}
