//! What must hold of queues, and beside other CUDA code, on any GPU. `scenarios.rs` lists these.

use crate::other_code::{TheirStream, enter_context, is_busy};
use crate::scenarios::{add_slices, assert_sum, noise};
use cust::memory::DeviceBuffer;
use std::ffi::c_void;
use std::ptr::null_mut;
use vecadd::{Adder, DeviceArray, ErrorKind, Gpu, Launch};

fn on_new_queue(gpu: &Gpu) -> Gpu {
    gpu.with_queue(&gpu.new_queue().unwrap()).unwrap()
}

pub fn on_stream(gpu: &Gpu, stream: *mut c_void) -> Gpu {
    // SAFETY: each test keeps its stream, its handle and a graph's arrays alive while they are used.
    gpu.with_queue(&unsafe { gpu.borrow_stream(stream) }.unwrap()).unwrap()
}

/// A handle whose adds take one thread, and so a real GPU a long time.
pub fn slowly(gpu: &Gpu) -> Gpu {
    gpu.with_launch(Launch::default().grid([1; 3]).block([1; 3])).unwrap()
}

/// Takes every route that allocates, copies, waits or frees.
fn use_everything(gpu: &Gpu, on_other_queue: &Gpu) {
    for len in [1000, 1 << 22] {
        add_slices::<f32>(gpu, len);
        let a = noise::<u32>(len, 1);
        let (on_a, mut total) = (gpu.upload(&a).unwrap(), gpu.zeros(len).unwrap());
        gpu.add_arrays_in_place(&mut total, &on_a).unwrap();
        let doubled = on_other_queue.add_arrays(&total, &on_a).unwrap();
        assert_sum(&a, &a, &doubled.download().unwrap());
        gpu.synchronize().unwrap();
    }
}

/// Each step reads what the last one wrote, and overwrites what the two before it read.
pub fn arrays_pass_between_queues_in_the_order_of_the_calls(gpu: &Gpu) {
    let _context = enter_context(gpu.ordinal());
    let theirs = TheirStream::new();
    let handles =
        [gpu.clone(), slowly(&on_new_queue(gpu)), on_stream(gpu, theirs.raw()), on_new_queue(gpu)];
    let mut expected = [1, 2, 3].map(|salt| noise::<u32>(5003, salt));
    let mut arrays = expected.each_ref().map(|values| gpu.upload(values).unwrap());
    for step in 0..200 {
        let [older, last, next] = &mut arrays;
        let handle = &handles[(step * step / 3 + step) % handles.len()];
        handle.add_arrays_into(&*older, &*last, next).unwrap();
        expected[2] = vecadd::Cpu::new().add(&expected[0], &expected[1]).unwrap();
        arrays.rotate_left(1);
        expected.rotate_left(1);
    }
    assert!(arrays.map(|array| array.download().unwrap()) == expected);
}

pub fn a_write_waits_for_the_readers_on_every_queue(gpu: &Gpu) {
    let values = noise::<u32>(20_000, 1);
    let mut shared = gpu.upload(&values).unwrap();
    let read = |_| slowly(&on_new_queue(gpu)).add_arrays(&shared, &shared).unwrap();
    let before_the_add: Vec<_> = (0..20).map(read).collect();
    gpu.add_arrays_in_place(&mut shared, &gpu.upload(&vec![1; values.len()]).unwrap()).unwrap();
    let before_the_upload = slowly(&on_new_queue(gpu)).add_arrays(&shared, &shared).unwrap();
    shared.upload_from(&vec![0; values.len()]).unwrap();

    before_the_add.iter().for_each(|sum| assert_sum(&values, &values, &sum.download().unwrap()));
    let raised: Vec<u32> = values.iter().map(|value| value.wrapping_add(1)).collect();
    assert_sum(&raised, &raised, &before_the_upload.download().unwrap());
}

pub fn halves_of_an_array_are_written_from_two_threads_and_queues(gpu: &Gpu) {
    let (step, mut total) = (gpu.upload(&[1u32; 3000]).unwrap(), gpu.zeros::<u32>(6000).unwrap());
    let (front, back) = total.view_mut(..).unwrap().split_at(3000).unwrap();
    std::thread::scope(|scope| {
        for mut half in [front, back] {
            let (handles, step) = ([gpu.clone(), on_new_queue(gpu)], &step);
            scope.spawn(move || {
                (0..100).for_each(|n| handles[n % 2].add_arrays_in_place(&mut half, step).unwrap())
            });
        }
    });
    assert!(total.download().unwrap() == [100; 6000]);
}

/// New arrays take the place of those dropped, so work that still ran would spoil them.
pub fn everything_is_dropped_with_work_pending_on_any_queue(gpu: &Gpu) {
    let _context = enter_context(gpu.ordinal());
    let (theirs, values) = (TheirStream::new(), noise::<u32>(100_000, 1));
    for is_borrowed in [false, true] {
        let own = vecadd::open_gpu(gpu.ordinal()).unwrap();
        let handle =
            slowly(&if is_borrowed { on_stream(&own, theirs.raw()) } else { on_new_queue(&own) });
        let input = own.upload(&values).unwrap();
        let (kept, dropped) = (
            handle.add_arrays(&input, &input).unwrap(),
            handle.add_arrays(&input, &input).unwrap(),
        );
        drop((input, dropped));
        let successors = [0; 2].map(|_| gpu.zeros::<u32>(values.len()).unwrap());
        let last = handle.add_arrays(&kept, &successors[0]).unwrap();
        drop((own, handle));
        assert_sum(&values, &values, &last.download().unwrap());
        assert!(
            successors.iter().all(|array| array
                .download()
                .unwrap()
                .iter()
                .all(|&value| value == 0))
        );
    }
}

/// Queues seconds of work. It also returns the arrays, so that no later one is given their memory.
fn occupy(handle: &Gpu) -> [DeviceArray<u32>; 2] {
    let [mut total, step] = [0; 2].map(|_| handle.zeros(1 << 23).unwrap());
    (0..4).for_each(|_| slowly(handle).add_arrays_in_place(&mut total, &step).unwrap());
    [total, step]
}

pub fn nothing_waits_for_a_busy_default_stream(gpu: &Gpu) {
    let _context = enter_context(gpu.ordinal());
    let on_other_queue = on_new_queue(gpu);
    let _arrays = occupy(&on_stream(gpu, null_mut()));
    use_everything(gpu, &on_other_queue);
    assert!(is_busy(null_mut()));
}

pub fn a_download_waits_only_for_the_work_that_writes_its_array(gpu: &Gpu) {
    let _context = enter_context(gpu.ordinal());
    let theirs = TheirStream::new();
    let (handle, ones) = (on_stream(gpu, theirs.raw()), gpu.upload(&[1u8; 100]).unwrap());
    let early = handle.add_arrays(&ones, &ones).unwrap();
    let _arrays = occupy(&handle);
    let late = handle.add_arrays(&early, &ones).unwrap();
    assert_eq!(early.download().unwrap(), [2; 100]);
    assert!(is_busy(theirs.raw()));
    assert_eq!(late.download().unwrap(), [3; 100]);
}

pub fn another_threads_capture_and_our_work_both_succeed(gpu: &Gpu) {
    let _context = enter_context(gpu.ordinal());
    let (theirs, buffer) = (TheirStream::new(), DeviceBuffer::from_slice(&[1u8; 4]).unwrap());
    let graph = theirs.capture(|| {
        let start = buffer.as_device_ptr().as_raw();
        // SAFETY: the buffer has four bytes, and outlives the graph.
        assert_eq!(unsafe { cuda!(cuMemsetD8Async(start, 7u8, 4usize, theirs.raw())) }, 0);
        let open_and_use = || {
            let fresh = vecadd::open_gpu(gpu.ordinal()).unwrap();
            use_everything(&fresh, &on_new_queue(&fresh));
            drop(fresh.pinned::<u8>(9).unwrap());
        };
        std::thread::scope(|scope| scope.spawn(open_and_use).join().unwrap());
    });
    assert_eq!(buffer.as_host_vec().unwrap(), [1; 4]);
    theirs.launch(&graph);
    theirs.synchronize();
    assert_eq!(buffer.as_host_vec().unwrap(), [7; 4]);
}

pub fn work_on_a_borrowed_stream_is_captured_and_replayed(gpu: &Gpu) {
    let _context = enter_context(gpu.ordinal());
    let theirs = TheirStream::new();
    let (handle, ones) = (on_stream(gpu, theirs.raw()), gpu.upload(&[1u32; 5000]).unwrap());
    // Both are still being written, on another queue, when the capture begins.
    let (step, mut total) =
        (slowly(gpu).add_arrays(&ones, &ones).unwrap(), gpu.zeros(5000).unwrap());
    let graph = theirs.capture(|| {
        (0..3).for_each(|_| handle.add_arrays_in_place(&mut total, &step).unwrap());
        assert_eq!(handle.synchronize().unwrap_err().kind(), ErrorKind::Capturing);
    });
    assert!(total.download().unwrap() == [0; 5000]);
    (0..4).for_each(|_| theirs.launch(&graph));
    theirs.synchronize();
    assert!(total.download().unwrap() == [24; 5000]);
}

pub fn memory_goes_in_and_out_by_its_pointer(gpu: &Gpu) {
    let _context = enter_context(gpu.ordinal());
    let (theirs, buffer) = (TheirStream::new(), DeviceBuffer::from_slice(&[0u8; 64]).unwrap());
    assert_eq!(buffer.as_host_vec().unwrap(), [0; 64]);
    let (handle, start) = (on_stream(gpu, theirs.raw()), buffer.as_device_ptr().as_raw());
    let ours = gpu.upload(&[1u8; 64]).unwrap();
    // SAFETY: the buffer and the array have 64 bytes and outlive the work, which is ordered on
    // their stream or, on our own queue, has ended when its call returns.
    unsafe {
        assert_eq!(cuda!(cuMemsetD8Async(start, 5u8, 64usize, theirs.raw())), 0);
        let mut view = handle.queue().view_mut::<u8>(start, 64).unwrap();
        handle.add_arrays_in_place(&mut view, &ours).unwrap();
        gpu.add_arrays_in_place(&mut view, &ours).unwrap();
        handle.add_arrays_in_place(&mut view, &ours).unwrap();
        assert_eq!(view.as_view().download().unwrap(), [8; 64]);

        let middle = ours.view(8..).unwrap().device_ptr();
        assert_eq!(middle, ours.device_ptr() + 8);
        assert_eq!(cuda!(cuMemsetD8Async(middle, 9u8, 2usize, theirs.raw())), 0);
    }
    theirs.synchronize();
    assert_eq!(ours.download().unwrap()[7..11], [1, 9, 9, 1]);
}

pub fn a_bad_pointer_is_refused(gpu: &Gpu) {
    use ErrorKind::*;
    let (array, on_host, pinned) =
        (gpu.zeros::<f32>(100).unwrap(), [0f32; 4], gpu.pinned::<f32>(4).unwrap());
    let (queue, start) = (gpu.queue(), array.device_ptr());
    // SAFETY: every view is refused, or is of the array and is refused by the add.
    unsafe {
        for (start, len, kind) in [
            (start + 2, 4, InvalidPointer),
            (0, 4, WrongGpu),
            (u64::MAX - 3, 4, WrongGpu),
            (on_host.as_ptr() as u64, 4, WrongGpu),
            (pinned.as_ptr() as u64, 4, WrongGpu),
            (start, 1 << 50, WrongGpu),
            (start, usize::MAX, OutOfMemory),
        ] {
            assert_eq!(
                queue.view::<f32>(start, len).unwrap_err().kind(),
                kind,
                "{len} at {start:#x}"
            );
        }
        assert!(queue.view::<f32>(0, 0).unwrap().download().unwrap().is_empty());
        let (out, shifted) =
            (queue.view_mut::<f32>(start, 50).unwrap(), queue.view(start + 4, 50).unwrap());
        assert_eq!(gpu.add_arrays_in_place(out, shifted).unwrap_err().kind(), InvalidPointer);
    }
}

#[cfg(feature = "cust")]
pub fn a_cust_view_comes_after_the_default_streams_work(gpu: &Gpu) {
    let _context = enter_context(gpu.ordinal());
    let buffer = DeviceBuffer::from_slice(&[1u8; 1000]).unwrap();
    let ones = gpu.upload(&[1u8; 1000]).unwrap();
    for (fill, is_downloaded) in [(5u8, false), (6, true)] {
        let default = on_stream(gpu, null_mut());
        let mut delay = default.zeros::<u32>(1 << 18).unwrap();
        let (front, back) = delay.view_mut(..).unwrap().split_at(1 << 17).unwrap();
        slowly(&default).add_arrays_in_place(front, back.as_view()).unwrap();
        // SAFETY: the buffer has 1,000 bytes, and outlives the work.
        unsafe { cuda!(cuMemsetD8Async(buffer.as_device_ptr().as_raw(), fill, 1000usize, 0usize)) };
        let view = gpu.view_cust(&buffer).unwrap();
        match is_downloaded {
            true => assert!(view.download().unwrap() == [fill; 1000]),
            false => assert!(
                gpu.add_arrays(view, &ones).unwrap().download().unwrap() == [fill + 1; 1000]
            ),
        }
    }
}

#[cfg(feature = "cust")]
pub fn cust_buffers_of_half_floats_are_added(gpu: &Gpu) {
    use vecadd::cust_half;
    let _context = enter_context(gpu.ordinal());
    macro_rules! check {
        ($half:ident) => {
            let mut buffer =
                DeviceBuffer::from_slice(&[1.5, -2.0].map(cust_half::$half::from_f32)).unwrap();
            let step = gpu.upload(&[0.25, 8.0].map(vecadd::$half::from_f32)).unwrap();
            gpu.add_arrays_in_place(gpu.view_cust_mut(&mut buffer).unwrap(), &step).unwrap();
            let sums = gpu.view_cust(&buffer).unwrap().download().unwrap();
            assert_eq!(sums, [1.75, 6.0].map(vecadd::$half::from_f32));
        };
    }
    check!(f16);
    check!(bf16);
}

/// Runs `work` in a forked child, which must pass within a minute.
#[cfg(unix)]
pub fn in_forked_child(work: impl FnOnce()) {
    // SAFETY: the child runs only `work`, and leaves without running the parent's exit handlers.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            libc::_exit(outcome.is_err().into());
        }
        let mut status = -1;
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
        assert_eq!(status, 0, "the child failed or hung");
    }
}

#[cfg(unix)]
pub fn a_forked_child_adds_on_the_cpu_and_is_refused_the_gpu(gpu: &Gpu) {
    let array = gpu.upload(&[1u8; 100]).unwrap();
    let floats = gpu.upload(&[2f32]).unwrap();
    assert_eq!(gpu.dot_arrays(&floats, &floats).unwrap(), 4.0);
    let mut pending = Some(gpu.add_arrays(&array, &array).unwrap());
    add_slices::<f32>(&vecadd::Cpu::new(), 1 << 22);
    in_forked_child(|| {
        add_slices::<f32>(&vecadd::Cpu::new(), 1 << 22);
        for error in [
            gpu.add(&[1u8], &[1]).err(),
            gpu.add_arrays(&array, &array).err(),
            gpu.dot_arrays(&floats, &floats).err(),
            gpu.repeat(1, |_| vecadd::Result::Ok(())).err(),
            gpu.upload(&[1u8]).err(),
            gpu.pinned::<u8>(1).err(),
            gpu.new_queue().err(),
            gpu.synchronize().err(),
            array.download().err(),
            vecadd::open_gpu(0).err(),
            vecadd::open_gpu_or_cpu().err(),
            vecadd::gpu_count().err(),
        ] {
            assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::Forked));
        }
        pending = None;
        in_forked_child(|| add_slices::<f32>(&vecadd::Cpu::new(), 1 << 22));
    });
    assert_eq!(pending.unwrap().download().unwrap(), [2; 100]);
}
