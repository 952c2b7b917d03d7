//! Which route host slices take, and in how much memory.

use crate::fake::{Fake, alone};
use crate::guide::{transform_slices, with_guide};
use crate::own_kernels::{blend_slices, with_lessons};
use crate::scenarios::{add_slices, assert_sum, noise};
use serde_json::json;
use vecadd::{Adder, open_gpu};
use vecadd_host::probe::jobs_by_copy_engines;

#[test]
fn arrays_larger_than_the_gpu_pass_through_a_bounded_pool_that_is_reused() {
    alone(|| {
        let fake = Fake::new(json!({ "gpus": [{ "memory": 8 << 20 }] }));
        let gpu = open_gpu(0).unwrap();
        add_slices::<u64>(&gpu, 15_000_000);
        assert!(fake.peak_mebibytes() <= 64 && fake.calls("cuMemAllocHost_v2") <= 16);
    });
}

#[test]
fn a_small_add_takes_one_launch_and_no_copies() {
    let fake = Fake::new(json!({}));
    assert_eq!(open_gpu(0).unwrap().add(&[1; 1024], &[2; 1024]).unwrap(), [3; 1024]);
    let calls = ["cuMemAllocHost_v2", "cuLaunchKernel", "cuMemcpyHtoDAsync_v2"]
        .map(|name| fake.calls(name));
    assert_eq!(calls, [1, 1, 0]);
}

#[test]
fn pinned_slices_skip_the_staging_and_large_ones_try_both_routes() {
    alone(|| {
        // Medium, large, and large on a GPU with no room for chunks.
        for (len, memory, by_engines) in
            [(1 << 20, 1 << 30, 0), ((1 << 23) + 1, 1 << 30, 1), (1 << 23, 1000, 0)]
        {
            let fake = Fake::new(json!({ "gpus": [{ "memory": memory }] }));
            let gpu = open_gpu(0).unwrap();
            let (mut total, mut step) = (gpu.pinned(len).unwrap(), gpu.pinned(len).unwrap());
            let a = noise::<u64>(len, 1);
            step.copy_from_slice(&noise(len, 2));
            for _ in 0..3 {
                total.copy_from_slice(&a);
                gpu.add_in_place(&mut total, &step).unwrap();
                assert_sum(&a, &step, &total);
            }
            assert_eq!(fake.calls("cuLaunchKernel"), [3, 2 + 5][by_engines]);
            assert_eq!(jobs_by_copy_engines(&gpu), by_engines);
            assert!(fake.peak_mebibytes() - (2 * 8 * len as u64 / (1 << 20)) <= 101);
        }
    });
}

#[test]
fn where_pinning_fails_the_result_is_still_right() {
    alone(|| {
        for (after, memory) in [(0, 1 << 30), (0, 30 << 20), (1, 1 << 30)] {
            let fail = json!([{ "call": "cuMemAllocHost_v2", "code": 2, "after": after }]);
            let fake = Fake::new(json!({ "fail": fail, "gpus": [{ "memory": memory }] }));
            let gpu = open_gpu(0).unwrap();
            add_slices::<f64>(&gpu, 7_000_001);
            let values = noise::<u8>(3 << 20, 1);
            assert!(gpu.upload(&values).unwrap().download().unwrap() == values);
            assert!(fake.peak_mebibytes() < 256);
        }
    });
}

#[test]
fn three_inputs_go_by_the_copy_engines_too() {
    alone(|| {
        let _fake = Fake::new(json!({ "fail": [{ "call": "cuMemAllocHost_v2", "code": 2 }] }));
        let gpu = with_lessons(&vecadd::open_gpu(0).unwrap());
        blend_slices(&gpu, 7_000_001);
        assert_eq!(jobs_by_copy_engines(&gpu), 1);
    });
}

#[test]
fn mixed_types_and_several_outputs_go_by_the_copy_engines_too() {
    alone(|| {
        let _fake = Fake::new(json!({ "fail": [{ "call": "cuMemAllocHost_v2", "code": 2 }] }));
        let gpu = with_guide(&vecadd::open_gpu(0).unwrap());
        transform_slices(&gpu, 4_200_001);
        assert_eq!(jobs_by_copy_engines(&gpu), 4);
    });
}
