//! Where new arrays get their memory, and when it goes back.

use crate::fake::Fake;
use crate::other_code::{TheirStream, enter_context, is_busy};
use serde_json::json;
use vecadd::{Gpu, open_gpu};
use vecadd_host::probe::free_memory_of;
use vecadd_kernels::copy_scale_triad::scale;

const MEBIBYTE: usize = 1 << 20;

/// It keeps at most 8 MiB.
fn small_gpu() -> (Fake, Gpu) {
    let fake = Fake::new(json!({ "gpus": [{ "memory": 64 * MEBIBYTE }] }));
    (fake, open_gpu(0).unwrap())
}

fn held(fake: &Fake) -> u64 {
    fake.calls("cuMemAlloc_v2") - fake.calls("cuMemFree_v2")
}

#[test]
fn a_loop_of_new_arrays_takes_turns_in_two_and_never_waits() {
    let (fake, gpu) = small_gpu();
    let (_context, theirs) = (enter_context(0), TheirStream::new());
    // SAFETY: the stream outlives the queue.
    let borrowed = gpu.with_queue(&unsafe { gpu.borrow_stream(theirs.raw()) }.unwrap()).unwrap();
    let step = gpu.upload(&[1u32; 100]).unwrap();
    let waits = || fake.calls("cuStreamSynchronize") + fake.calls("cuEventSynchronize");
    for handle in [&gpu, &borrowed] {
        let (before, mut total) = (waits(), handle.zeros(100).unwrap());
        for _ in 0..50 {
            total = handle.add_arrays(&total, &step).unwrap();
        }
        assert_eq!((waits(), fake.calls("cuMemAlloc_v2")), (before, 3));
        assert_eq!(total.download().unwrap(), [50; 100]);
    }
}

#[test]
fn a_transform_reuses_memory_too() {
    let (fake, gpu) = small_gpu();
    let mut values = gpu.upload(&[2f32; 9]).unwrap();
    for _ in 0..4 {
        values = gpu.transform_arrays(scale, (&values, 3.0)).unwrap();
    }
    assert_eq!((values.download().unwrap(), held(&fake)), (vec![162.0; 9], 2));
}

#[test]
fn busy_memory_goes_to_no_other_queue_no_upload_and_no_graph() {
    let (_fake, gpu) = small_gpu();
    let (_context, theirs) = (enter_context(0), TheirStream::new());
    // SAFETY: the stream outlives the queue, and the graph is never launched.
    let borrowed = gpu.with_queue(&unsafe { gpu.borrow_stream(theirs.raw()) }.unwrap()).unwrap();
    let mut busy = borrowed.zeros::<u8>(100).unwrap();
    let step = gpu.upload(&[1u8; 100]).unwrap();
    (0..50).for_each(|_| borrowed.add_arrays_in_place(&mut busy, &step).unwrap());
    let address = busy.device_ptr();
    drop(busy);
    let mut others = vec![gpu.zeros::<u8>(100).unwrap(), gpu.upload(&[0; 100]).unwrap()];
    drop(theirs.capture(|| others.push(borrowed.zeros(100).unwrap())));
    assert!(others.iter().all(|array| array.device_ptr() != address));
    assert_eq!(borrowed.zeros::<u8>(100).unwrap().device_ptr(), address);
}

#[test]
fn a_drop_waits_for_work_that_also_uses_other_codes_memory() {
    let (_fake, gpu) = small_gpu();
    let (_context, theirs) = (enter_context(0), TheirStream::new());
    let (ours, lent) = (gpu.upload(&[1u8; 100]).unwrap(), gpu.upload(&[0u8; 100]).unwrap());
    // SAFETY: the stream and the lent array outlive the queue, which alone uses that array.
    unsafe {
        let borrowed = gpu.with_queue(&gpu.borrow_stream(theirs.raw()).unwrap()).unwrap();
        let view = || borrowed.queue().view_mut::<u8>(lent.device_ptr(), 100).unwrap();
        (0..50).for_each(|_| borrowed.add_arrays_in_place(view(), &ours).unwrap());
    }
    assert!(is_busy(theirs.raw()));
    drop(ours);
    assert!(!is_busy(theirs.raw()));
}

#[test]
fn what_is_kept_is_bounded_and_is_given_up_on_request() {
    for (bytes, count, kept) in [(3 * MEBIBYTE, 5, 2), (9 * MEBIBYTE, 1, 0), (10, 100, 64)] {
        let (fake, gpu) = small_gpu();
        drop(Vec::from_iter((0..count).map(|_| gpu.zeros::<u8>(bytes).unwrap())));
        assert_eq!(held(&fake), kept as u64);
        assert_eq!((gpu.release_spare_memory(), held(&fake)), (kept * bytes, 0));
    }
}

#[test]
fn a_much_smaller_array_does_not_take_a_spare() {
    let (_fake, gpu) = small_gpu();
    let address = gpu.zeros::<u8>(1000).unwrap().device_ptr();
    let taken = [1001, 800, 900].map(|len| gpu.zeros::<u8>(len).unwrap());
    assert_eq!(taken.map(|array| array.device_ptr() == address), [false, false, true]);
}

#[test]
fn spares_never_cause_a_lack_of_memory() {
    let (_fake, gpu) = small_gpu();
    drop(gpu.zeros::<u8>(8 * MEBIBYTE).unwrap());
    assert_eq!(gpu.zeros::<u8>(60 * MEBIBYTE).unwrap().len(), 60 * MEBIBYTE);
    drop(gpu.zeros::<u8>(8 * MEBIBYTE).unwrap());
    assert_eq!(free_memory_of(0).unwrap(), 64 * MEBIBYTE);
}

#[test]
fn spares_go_with_the_last_handle_though_arrays_live_on() {
    let (fake, first) = small_gpu();
    let second = open_gpu(0).unwrap();
    let [early, late, _last] = [0; 3].map(|_| first.zeros::<u8>(10).unwrap());
    drop((early, first));
    assert_eq!(held(&fake), 3);
    drop(second);
    assert_eq!(held(&fake), 2);
    drop(late);
    assert_eq!(held(&fake), 1);
}

#[test]
fn memory_is_compressible_only_on_request_and_where_it_is_granted() {
    let refused = json!([{ "call": "cuMemCreate", "code": 2 }]);
    for (compresses, fail, is_granted) in [
        (json!(true), json!([]), true),
        (json!(true), refused, false),
        (json!(false), json!([]), false),
        (json!(null), json!([]), false),
    ] {
        let _fake = Fake::new(json!({ "gpus": [{ "compresses": compresses }], "fail": fail }));
        let ordinary = open_gpu(0).unwrap();
        let gpu = ordinary.with_compression(true);
        let ones = gpu.upload(&[1u8; 9]).unwrap();
        for handle in [&gpu, &ordinary, &gpu] {
            let sum = handle.add_arrays(&ones, &ones).unwrap();
            assert_eq!(sum.is_compressible(), is_granted && std::ptr::eq(handle, &gpu));
            assert_eq!(sum.download().unwrap(), [2; 9]);
        }
    }
}

#[test]
fn a_failure_at_any_step_to_compressible_memory_leaves_ordinary_memory_and_no_leak() {
    for step in
        ["GetAllocationPropertiesFromHandle", "AddressReserve", "Map", "SetAccess", "Release"]
    {
        let call = json!([format!("cuMem{step}"), 1]);
        let _fake = Fake::new(json!({ "gpus": [{ "compresses": true }], "fail_call": call }));
        let array = open_gpu(0).unwrap().with_compression(true).upload(&[7u8]).unwrap();
        assert_eq!((array.is_compressible(), array.download().unwrap()), (false, vec![7]));
    }
}

#[test]
fn a_launch_that_lacks_memory_is_given_the_spares() {
    let card = json!({ "memory": 64 * MEBIBYTE, "local_memory": 8 * MEBIBYTE });
    let (_fake, gpu) = (Fake::new(json!({ "gpus": [card] })), open_gpu(0).unwrap());
    let (ones, _most) = (gpu.upload(&[1f32; 9]).unwrap(), gpu.zeros::<u8>(52 * MEBIBYTE).unwrap());
    let more = || gpu.zeros::<u8>(6 * MEBIBYTE).unwrap();
    drop(more());
    assert_eq!(gpu.add_arrays(&ones, &ones).unwrap().download().unwrap(), [2.0; 9]);
    drop(more());
    assert_eq!(gpu.dot_arrays(&ones, &ones).unwrap(), 9.0);
    let _in_use = more();
    assert_eq!(gpu.dot_arrays(&ones, &ones).unwrap_err().kind(), vecadd::ErrorKind::OutOfMemory);
}

#[test]
fn a_captured_reduction_keeps_its_memory_just_as_long_as_its_graph_can_run() {
    let (fake, gpu) = small_gpu();
    let (_context, theirs) = (enter_context(0), TheirStream::new());
    let handle = crate::guest::on_stream(&gpu, theirs.raw());
    let (ones, mut out) = (gpu.upload(&[1f32; 9000]).unwrap(), gpu.zeros(1).unwrap());
    let mut capture = || theirs.capture(|| handle.dot_arrays_into(&ones, &ones, &mut out).unwrap());
    let graphs = [0; 5].map(|_| capture());
    theirs.launch(&graphs[0]);
    drop(graphs);
    (0..20).for_each(|_| drop(capture()));
    gpu.release_spare_memory();
    // The two arrays, the graph that has yet to run, and the last one.
    assert_eq!(held(&fake), 4);
    theirs.synchronize();
    assert_eq!(out.download().unwrap(), [9000.0]);
}
