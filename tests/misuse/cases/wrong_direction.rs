fn fetch(gpu: &vecadd::Gpu, on_device: &vecadd::DeviceArray<f32>) {
    let _ = gpu.upload::<f32>(on_device);
}

fn main() {}
