//! A driver that fails gives an error: no wrong result, no hang, no leak.

use crate::fake::{Fake, alone};
use crate::scenarios::{assert_sum, noise};
use serde_json::json;
use std::collections::BTreeSet;
use vecadd::{Adder, ErrorKind, open_gpu};

/// Takes each route once.
fn workout(a: &[u64], b: &[u64]) -> vecadd::Result<()> {
    let gpu = open_gpu(0)?;
    assert_sum(&a[..50_000], &b[..50_000], &gpu.add(&a[..50_000], &b[..50_000])?);
    let (on_a, on_b) = (gpu.upload(a)?, gpu.upload(&b[..9])?);
    assert_sum(&a[1..10], &b[..9], &gpu.add_arrays(on_a.view(1..10)?, &on_b)?.download()?);
    assert!(on_a.download()? == a);
    assert_eq!(gpu.zeros::<u8>(2)?.download()?, [0, 0]);
    Ok(())
}

/// A destructor has no one to tell, and a failed pinning, pool or flag has a way round.
const EXCUSED: [&str; 10] = [
    "Free",
    "Destroy",
    "Unload",
    "Release",
    "Current",
    "CaptureMode",
    "StreamSynchronize",
    "AllocHost",
    "PoolCreate",
    "WriteValue",
];

/// Returns the functions whose failure gave an error at least once. Calls are counted for each
/// function apart, since the total varies with how the threads race.
fn fail_each_call_in_turn(pools: bool, work: impl Fn() -> vecadd::Result<()>) -> BTreeSet<String> {
    let gpus = json!([{ "pools": pools }]);
    let clean_run = {
        let fake = Fake::new(json!({ "gpus": gpus }));
        work().unwrap();
        fake.report()
    };
    let mut reported = BTreeSet::new();
    for (call, count) in clean_run["calls"].as_object().unwrap() {
        for nth in 1..=count.as_u64().unwrap() {
            let fake = Fake::new(json!({ "gpus": gpus, "fail_call": [call, nth] }));
            match work() {
                Err(error) => {
                    assert_eq!(error.cuda_code(), Some(999), "call {nth} of {call}: {error}");
                    reported.insert(call.clone());
                }
                Ok(()) => assert!(
                    fake.calls(call) < nth || EXCUSED.iter().any(|word| call.contains(word)),
                    "the failure of call {nth} of {call} was lost"
                ),
            }
        }
    }
    reported
}

#[test]
fn each_driver_call_fails_in_turn() {
    alone(|| {
        let (a, b) = (noise(1 << 18, 1), noise(1 << 18, 2));
        let reported = fail_each_call_in_turn(false, || workout(&a, &b));
        for call in [
            "cuInit",
            "cuLaunchKernel",
            "cuLaunchKernelEx",
            "cuStreamSynchronize",
            "cuMemcpyDtoHAsync_v2",
        ] {
            assert!(reported.contains(call), "{call} is not in {reported:?}");
        }
    });
}

#[test]
fn each_driver_call_fails_in_turn_with_pinned_buffers() {
    alone(|| {
        let reported = fail_each_call_in_turn(false, || {
            let gpu = open_gpu(0)?;
            let (mut a, mut b) = (gpu.pinned::<u8>(300_000)?, gpu.pinned(300_000)?);
            b.fill(3);
            gpu.add_in_place(&mut a, &b)?;
            gpu.add_in_place(&mut a, &[1; 300_000])?;
            gpu.upload(&a)?.download_into(&mut b)?;
            assert!(b.iter().all(|&value| value == 4));
            Ok(())
        });
        assert!(reported.contains("cuMemAllocHost_v2"));
    });
}

#[test]
fn each_call_of_the_unpinned_route_fails() {
    let (a, b) = (noise::<u64>(1 << 18, 1), noise::<u64>(1 << 18, 2));
    for call in
        ["cuMemcpyHtoDAsync_v2", "cuLaunchKernel", "cuMemcpyDtoHAsync_v2", "cuStreamSynchronize"]
    {
        for after in 0..3 {
            let fail = json!([{ "call": "cuMemAllocHost_v2", "code": 2 }, { "call": call, "code": 999, "after": after }]);
            let _fake = Fake::new(json!({ "fail": fail, "gpus": [{ "memory": 2 << 20 }] }));
            assert_eq!(
                open_gpu(0).unwrap().add(&a, &b).unwrap_err().cuda_code(),
                Some(999),
                "{call}"
            );
        }
    }
}

#[test]
fn a_handle_works_again_after_an_error_in_mid_transfer() {
    let fake =
        Fake::new(json!({ "fail": [{ "call": "cuLaunchKernel", "code": 999, "after": 5 }] }));
    let (gpu, a) = (open_gpu(0).unwrap(), noise::<u32>(1 << 21, 1));
    (0..20).for_each(|_| assert!(gpu.add(&a, &a).is_err()));
    assert_eq!(fake.report()["violations"], json!([]));
    fake.configure(json!({}));
    assert_sum(&a, &a, &gpu.add(&a, &a).unwrap());
}

#[test]
fn a_fault_in_a_queued_kernel_surfaces_at_the_next_wait_and_stays() {
    let _fake = Fake::new(json!({ "gpus": [{ "fault": { "sticky": 700 } }] }));
    let gpu = open_gpu(0).unwrap();
    let array = gpu.upload(&[1u8]).unwrap();
    let sum = gpu.add_arrays(&array, &array).unwrap();
    for error in [gpu.synchronize().err(), sum.download().err(), gpu.add(&[1u8], &[1]).err()] {
        assert_eq!(error.unwrap().kind(), ErrorKind::KernelFault);
    }
}

#[test]
fn a_panic_with_work_queued_frees_nothing_too_early() {
    let _fake = Fake::new(json!({}));
    let unwound = std::panic::catch_unwind(|| {
        let gpu = open_gpu(0).unwrap();
        let array = gpu.upload(&[1u8; 1000]).unwrap();
        let _sum = gpu.add_arrays(&array, &array).unwrap();
        std::panic::resume_unwind(Box::new("on purpose"));
    });
    assert!(unwound.is_err());
}

#[test]
fn each_driver_call_fails_in_turn_with_a_pool_and_two_queues() {
    alone(|| {
        let reported = fail_each_call_in_turn(true, || {
            let gpu = open_gpu(0)?;
            let (second, ones) = (gpu.with_queue(&gpu.new_queue()?)?, gpu.upload(&[1u8; 9])?);
            let mut total = gpu.add_arrays(&ones, &ones)?;
            second.add_arrays_in_place(&mut total, &ones)?;
            assert_eq!(total.download()?, [3; 9]);
            Ok(())
        });
        assert!(
            ["cuMemAllocFromPoolAsync", "cuStreamWaitEvent"]
                .iter()
                .all(|call| reported.contains(*call))
        );
    });
}

fn refusing_every_wait(code: u32) -> serde_json::Value {
    let calls = ["cuStreamSynchronize", "cuEventSynchronize", "cuCtxSynchronize"];
    json!({ "fail": calls.map(|call| json!({ "call": call, "code": code })) })
}

/// The fake objects if memory is freed, or a module unloaded, with work on it still queued.
#[test]
fn a_refused_wait_releases_nothing_until_the_work_has_ended() {
    for code in [900, 999, 987] {
        let fake = Fake::new(json!({}));
        let gpu = open_gpu(0).unwrap();
        let array = gpu.upload(&[1u8; 1000]).unwrap();
        let sums = [0; 3].map(|_| gpu.add_arrays(&array, &array).unwrap());
        fake.configure(refusing_every_wait(code));
        drop((array, gpu, sums));
        assert_eq!(fake.calls("cuCtxSynchronize"), 0);
    }
}

#[test]
fn a_refused_wait_hands_no_buffer_back_until_the_work_has_ended() {
    let fake = Fake::new(json!({}));
    let gpu = open_gpu(0).unwrap();
    let (mut total, mut step) = (gpu.pinned::<u8>(1000).unwrap(), gpu.pinned(1000).unwrap());
    let sevens = gpu.upload(&[7u8; 1000]).unwrap();
    step.fill(3);
    fake.configure(refusing_every_wait(900));
    assert_eq!(gpu.add_in_place(&mut total, &step).unwrap_err().cuda_code(), Some(900));
    assert!(total[..] == [3; 1000]);
    assert_eq!(sevens.download_into(&mut total).unwrap_err().cuda_code(), Some(900));
    assert!(total[..] == [7; 1000]);
}

#[test]
fn a_panic_in_a_kernel_is_an_error() {
    for panic in crate::own_kernels::PANICS {
        let _fake = Fake::new(json!({}));
        let gpu = crate::own_kernels::with_lessons(&vecadd::open_gpu(0).unwrap());
        let error = panic(&gpu).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::KernelFault);
        assert!(error.to_string().contains("may be a panic"), "{error}");
    }
}
