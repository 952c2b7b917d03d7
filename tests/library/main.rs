//! The public library, on the fake driver.

#[macro_use]
#[path = "../common/other_code.rs"]
mod other_code;
#[path = "../common/backends.rs"]
mod backends;
#[path = "../common/guest.rs"]
mod guest;
#[path = "../common/guide.rs"]
mod guide;
#[path = "../common/loops.rs"]
mod loops;
#[path = "../common/own_kernels.rs"]
mod own_kernels;
#[path = "../common/reductions.rs"]
mod reductions;
#[path = "../common/stream.rs"]
mod stream;
#[macro_use]
#[path = "../common/scenarios.rs"]
mod scenarios;
#[path = "../common/built.rs"]
mod built;
mod failures;
mod fake;
mod graphs;
mod heap;
mod memory;
mod pipeline;
mod ptx;
mod queues;
mod tuning;

use fake::{Fake, alone};
use serde_json::json;
use vecadd::{Backend, Cpu, ErrorKind, Kernel, Launch, open_gpu};

macro_rules! on_fake_gpu {
    ($module:ident: $($scenario:ident)*) => {$(
        #[test]
        fn $scenario() {
            alone(|| {
                let _fake = Fake::new(json!({ "gpus": [{ "pools": true, "compresses": true }, {}] }));
                $module::$scenario(&open_gpu(0).unwrap());
            });
        }
    )*};
}

for_each_scenario!(on_fake_gpu);

#[test]
fn the_cpu_adds_at_every_size_and_offset() {
    scenarios::add_slices_of_every_size(&Cpu::new());
}

#[test]
fn the_cpu_copies_scales_and_makes_triads_at_every_size() {
    stream::slices_of_every_size(&Cpu::new());
}

#[test]
fn inputs_are_held_in_the_cache_only_on_request() {
    let fake = Fake::new(json!({}));
    let gpu = open_gpu(0).unwrap();
    let array = gpu.upload(&[1u8; 999]).unwrap();
    for (launch, held) in [(Launch::default(), 0), (Launch::default().hold_inputs(true), 2)] {
        let gpu = gpu.with_launch(launch).unwrap();
        gpu.add_arrays(&array, &array).unwrap();
        gpu.add_arrays(array.view(1..).unwrap(), array.view(..998).unwrap()).unwrap();
        assert_eq!(fake.report()["launches_holding_inputs"], held);
    }
    assert_eq!(fake.report()["launches"], json!({ "general_u8_add": 2, "tuned_u8_add": 2 }));
}

/// The fake GPU has two multiprocessors.
#[test]
fn a_stream_with_half_of_the_gpu_or_less_gets_two_packs_a_thread() {
    for (share, used, unused) in [(1, "paired", "tuned"), (2, "tuned", "paired")] {
        let fake = Fake::new(json!({ "gpus": [{ "green_multiprocessors": share }] }));
        let (gpu, _context) = (open_gpu(0).unwrap(), other_code::enter_context(0));
        let theirs = other_code::TheirStream::new();
        // SAFETY: the stream outlives the queue.
        let queue = unsafe { gpu.borrow_stream(theirs.raw()) }.unwrap();
        scenarios::add_views_of_every_type(&gpu.with_queue(&queue).unwrap());
        let launches = |kernel| fake.report()["launches"][format!("{kernel}_f32_add")].clone();
        assert_eq!([launches(used), launches(unused)], [json!(18), json!(null)]);
    }
}

#[test]
fn a_long_launch_on_one_input_gets_two_packs_a_thread_where_memory_is_fast() {
    let fake = Fake::new(json!({}));
    let gpu = open_gpu(0).unwrap();
    for (len, kernel) in [(60_001, "tuned_f32_scale"), (70_001, "paired_f32_scale")] {
        let mut array = gpu.upload(&vec![1.5f32; len]).unwrap();
        gpu.scale_array_in_place(2.0, &mut array).unwrap();
        assert!(array.download().unwrap() == vec![3.0; len]);
        assert_eq!(fake.report()["launches"][kernel], 1);
    }
}

#[test]
fn an_array_of_another_gpu_is_refused() {
    let _fake = Fake::new(json!({ "gpus": [{}, {}] }));
    let gpus = [0, 1].map(|ordinal| open_gpu(ordinal).unwrap());
    let [mut here, mut there] = gpus.each_ref().map(|gpu| gpu.upload(&[1u8]).unwrap());
    for error in [
        gpus[0].add_arrays(&here, &there).err(),
        gpus[0].add_arrays_in_place(&mut here, &there).err(),
        gpus[0].add_arrays_into(&here, &here, &mut there).err(),
    ] {
        assert_eq!(error.unwrap().kind(), ErrorKind::WrongGpu);
    }
    assert_eq!(gpus[1].add_arrays(&there, &there).unwrap().download().unwrap(), [2]);
}

#[cfg(feature = "cust")]
#[test]
fn a_cust_buffer_of_another_gpu_is_refused() {
    let _fake = Fake::new(json!({ "gpus": [{}, {}] }));
    let gpu = open_gpu(0).unwrap();
    let _context =
        cust::context::Context::new(cust::device::Device::get_device(1).unwrap()).unwrap();
    let buffer = cust::memory::DeviceBuffer::from_slice(&[1u8]).unwrap();
    assert_eq!(gpu.view_cust(&buffer).unwrap_err().kind(), ErrorKind::WrongGpu);
}

#[test]
fn a_handle_arrays_and_a_pinned_buffer_drop_in_any_order_with_work_queued() {
    for order in 0..4 * 3 * 2 {
        let _fake = Fake::new(json!({}));
        let gpu = open_gpu(0).unwrap();
        let (input, pinned) = (gpu.upload(&[1.0f32; 100]).unwrap(), gpu.pinned::<u8>(9).unwrap());
        let sum = gpu.add_arrays(&input, &input).unwrap();
        let mut things: Vec<Box<dyn Send>> =
            vec![Box::new(gpu), Box::new(input), Box::new(pinned), Box::new(sum)];
        for place in [order % 4, order / 4 % 3, order / 12, 0] {
            drop(things.remove(place));
        }
    }
}

#[test]
fn adds_of_arrays_are_queued_without_waiting() {
    let fake = Fake::new(json!({}));
    let gpu = open_gpu(0).unwrap();
    let (mut total, step) = (gpu.zeros(4).unwrap(), gpu.upload(&[1, 2, 3, 4]).unwrap());
    // Looking a kernel up loads it, and the real driver then waits for all other work.
    let (waits, lookups) = (fake.calls("cuStreamSynchronize"), fake.calls("cuModuleGetFunction"));
    (0..50).for_each(|_| gpu.add_arrays_in_place(&mut total, &step).unwrap());
    assert_eq!(
        (fake.calls("cuStreamSynchronize"), fake.calls("cuModuleGetFunction")),
        (waits, lookups)
    );
    assert_eq!(total.download().unwrap(), [50, 100, 150, 200]);
}

#[test]
fn launches_overlap_only_where_the_gpu_the_driver_and_the_kernel_allow() {
    for (config, kernel, overlapped) in [
        (json!({}), Kernel::Tuned, 1),
        (json!({}), Kernel::Simple, 0),
        (json!({ "gpus": [{ "capability": 52 }] }), Kernel::Tuned, 0),
        (json!({ "newest_target": 86 }), Kernel::Tuned, 0),
    ] {
        let fake = Fake::new(config);
        let gpu = open_gpu(0).unwrap().with_launch(Launch::new(kernel)).unwrap();
        let array = gpu.upload(&[3u8]).unwrap();
        assert_eq!(gpu.add_arrays(&array, &array).unwrap().download().unwrap(), [6]);
        assert_eq!(
            (fake.calls("cuLaunchKernelEx"), fake.calls("cuLaunchKernel")),
            (overlapped, 1 - overlapped)
        );
    }
}

#[test]
fn the_cpu_stands_in_for_a_missing_gpu_but_not_for_a_broken_one() {
    let fake = Fake::new(json!({ "gpus": [] }));
    assert!(matches!(vecadd::open_gpu_or_cpu(), Ok(Backend::Cpu(_))));
    fake.configure(json!({ "fail": [{ "call": "cuDevicePrimaryCtxRetain", "code": 46 }] }));
    let error = vecadd::open_gpu_or_cpu().unwrap_err();
    assert_eq!((error.kind(), error.cuda_code()), (ErrorKind::GpuBusy, Some(46)));
}
