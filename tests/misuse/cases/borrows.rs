use vecadd::{Adder, DeviceArray, DeviceView, Gpu, Result};

fn output_is_also_an_input(gpu: &Gpu, mut a: DeviceArray<f32>, b: DeviceArray<f32>) -> Result<()> {
    gpu.add_arrays_into(&a, &b, &mut a)
}

fn views_overlap(gpu: &Gpu, mut a: DeviceArray<f32>) -> Result<()> {
    gpu.add_arrays_in_place(a.view_mut(1..)?, a.view(..9)?)
}

fn view_outlives_its_array(a: DeviceArray<f32>) -> Result<DeviceView<'static, f32>> {
    a.view(..)
}

fn pinned_slice_outlives_its_buffer(gpu: &Gpu) -> Result<Vec<f32>> {
    let buffer = gpu.pinned::<f32>(8)?;
    let slice = &buffer[..];
    drop(buffer);
    gpu.add(slice, slice)
}

fn an_array_read_whole_and_written(gpu: &Gpu, rod: &mut DeviceArray<f32>) -> Result<()> {
    gpu.transform_arrays_into(vecadd_kernels::guide::stencil::diffuse, (&*rod, 0.25), &mut *rod)
}

fn main() {}
