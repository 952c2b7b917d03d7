//! Memory and a stream shared with cudarc, in both directions. docs/library.md shows the same.

use crate::open_default;
use cudarc::driver::{CudaContext, DevicePtr, DevicePtrMut};

crate::tests![vecadd_adds_cudarcs_memory_on_its_stream, cudarc_reads_and_writes_our_array];

fn vecadd_adds_cudarcs_memory_on_its_stream() {
    let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
    let (a, b): (Vec<f32>, Vec<f32>) = (0..100_003).map(|i| (i as f32, 0.5)).unzip();
    let (mut total, step) = (stream.clone_htod(&a).unwrap(), stream.clone_htod(&b).unwrap());
    let gpu = open_default();
    // SAFETY: the stream, both slices and `gpu` outlive the add, and all work is on this stream.
    unsafe {
        let queue = gpu.borrow_stream(stream.cu_stream().cast()).unwrap();
        let (total_start, _written) = total.device_ptr_mut(&stream);
        let (step_start, _read) = step.device_ptr(&stream);
        let total = queue.view_mut::<f32>(total_start, a.len()).unwrap();
        let step = queue.view(step_start, a.len()).unwrap();
        gpu.with_queue(&queue).unwrap().add_arrays_in_place(total, step).unwrap();
    }
    assert!(vecadd::verify(&a, &b, &stream.clone_dtoh(&total).unwrap()).unwrap().passed());
}

fn cudarc_reads_and_writes_our_array() {
    let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
    let gpu = open_default();
    // SAFETY: the stream outlives the queue.
    let gpu =
        gpu.with_queue(&unsafe { gpu.borrow_stream(stream.cu_stream().cast()) }.unwrap()).unwrap();
    let input = gpu.upload(&[1, 2, 3]).unwrap();
    let sum = gpu.add_arrays(&input, &input).unwrap();

    // SAFETY: the array has three elements and outlives the slice, which is leaked and not freed.
    let mut slice = unsafe { stream.upgrade_device_ptr::<i32>(sum.device_ptr(), sum.len()) };
    assert_eq!(stream.clone_dtoh(&slice).unwrap(), [2, 4, 6]);
    stream.memcpy_htod(&[10, 20, 30], &mut slice).unwrap();
    slice.leak();
    assert_eq!(gpu.add_arrays(&sum, &input).unwrap().download().unwrap(), [11, 22, 33]);
}
