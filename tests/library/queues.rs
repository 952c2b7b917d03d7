//! What queues ask of the driver, which only the fake can count.

use crate::fake::Fake;
use crate::other_code::{TheirStream, enter_context};
use serde_json::json;
use vecadd::{ErrorKind, open_gpu};

fn host_waits(fake: &Fake) -> [u64; 3] {
    ["cuStreamSynchronize", "cuEventSynchronize", "cuCtxSynchronize"].map(|call| fake.calls(call))
}

#[test]
fn work_on_a_borrowed_stream_and_between_queues_never_makes_the_host_wait() {
    let fake = Fake::new(json!({}));
    let (gpu, _context, theirs) = (open_gpu(0).unwrap(), enter_context(0), TheirStream::new());
    // SAFETY: the stream outlives the queue.
    let borrowed = gpu.with_queue(&unsafe { gpu.borrow_stream(theirs.raw()) }.unwrap()).unwrap();
    let (mut total, step) = (gpu.zeros(4).unwrap(), gpu.upload(&[1, 2, 3, 4]).unwrap());
    let before = host_waits(&fake);
    for handle in [&borrowed, &borrowed, &gpu, &gpu, &borrowed] {
        handle.add_arrays_in_place(&mut total, &step).unwrap();
    }
    assert_eq!((host_waits(&fake), fake.calls("cuStreamWaitEvent")), (before, 3));
    assert_eq!(total.download().unwrap(), [5, 10, 15, 20]);
}

#[test]
fn queues_that_only_read_the_same_array_do_not_wait_for_each_other() {
    let fake = Fake::new(json!({}));
    let gpu = open_gpu(0).unwrap();
    let (second, shared) =
        (gpu.with_queue(&gpu.new_queue().unwrap()).unwrap(), gpu.upload(&[1u8]).unwrap());
    let sums = [&gpu, &second, &gpu].map(|handle| handle.add_arrays(&shared, &shared).unwrap());
    assert_eq!((fake.calls("cuEventRecord"), fake.calls("cuStreamWaitEvent")), (0, 0));
    assert!(sums.iter().all(|sum| sum.download().unwrap() == [2]));
}

#[test]
fn an_array_that_many_queues_read_keeps_few_of_them_alive() {
    let fake = Fake::new(json!({}));
    let gpu = open_gpu(0).unwrap();
    let shared = gpu.upload(&[1u8]).unwrap();
    let live = || fake.calls("cuStreamCreateWithPriority") - fake.calls("cuStreamDestroy_v2");
    let at_first = live();
    let _sums: Vec<_> = (0..200)
        .map(|_| {
            let handle = gpu.with_queue(&gpu.new_queue().unwrap()).unwrap();
            let mut sum = handle.add_arrays(&shared, &shared).unwrap();
            gpu.add_arrays_in_place(&mut sum, &shared).unwrap();
            sum
        })
        .collect();
    assert!(live() - at_first < 40);
}

/// The real driver may wait for all other work when it makes a stream.
#[test]
fn the_pipeline_makes_no_stream_once_the_gpu_is_open() {
    let fake = Fake::new(json!({}));
    let gpu = open_gpu(0).unwrap();
    let made = fake.calls("cuStreamCreateWithPriority");
    crate::scenarios::add_slices::<f32>(&gpu, 1 << 22);
    assert_eq!(fake.calls("cuStreamCreateWithPriority"), made);
}

#[test]
fn a_queue_a_stream_or_a_pointer_of_another_gpu_is_refused() {
    let _fake = Fake::new(json!({ "gpus": [{}, {}] }));
    let [here, there] = [0, 1].map(|ordinal| open_gpu(ordinal).unwrap());
    let (_context, theirs, array) =
        (enter_context(1), TheirStream::new(), there.upload(&[1u8]).unwrap());
    // SAFETY: the stream and the array are live.
    let errors = unsafe {
        [
            here.with_queue(there.queue()).err(),
            here.borrow_stream(theirs.raw()).err(),
            here.queue().view::<u8>(array.device_ptr(), 1).err(),
        ]
    };
    assert_eq!(errors.map(|error| error.unwrap().kind()), [ErrorKind::WrongGpu; 3]);
}

/// A plain free would wait for all work in the context.
#[test]
fn arrays_come_from_a_pool_where_there_is_one_and_it_has_room() {
    let full = json!([{ "call": "cuMemAllocFromPoolAsync", "code": 2 }]);
    for (pools, fail, plain_frees) in [(true, json!([]), 0), (true, full, 1), (false, json!([]), 1)]
    {
        let fake = Fake::new(json!({ "gpus": [{ "pools": pools }], "fail": fail }));
        assert_eq!(open_gpu(0).unwrap().upload(&[7u8]).unwrap().download().unwrap(), [7]);
        assert_eq!(fake.calls("cuMemFree_v2"), plain_frees);
    }
}
