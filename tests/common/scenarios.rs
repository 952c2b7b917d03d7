//! What must hold of any GPU. The library's tests run these on the fake driver, and the hardware
//! tests on a real one.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use vecadd::{Adder, Element, ErrorKind, Gpu, Kernel, Launch, verify};
use vecadd_host::element::{Dtype, Number};
use vecadd_host::with_dtype;

/// Calls `$each!` with a module and the names of its scenarios, for each module.
macro_rules! for_each_scenario {
    ($each:ident) => {
        $each! { scenarios:
            any_launch_adds_any_view_and_touches_nothing_else
            any_launch_may_hold_its_inputs
            each_add_of_a_chain_sees_the_one_before
            a_chain_of_new_arrays_that_turns_round_is_right_in_either_memory
            repeated_transfers_are_right_by_every_route
            host_slices_are_added_at_every_size_and_offset
            pinned_and_pageable_slices_mix
            large_arrays_are_uploaded_and_downloaded_in_order_with_adds
            threads_share_one_gpu
            arrays_outlive_their_handle_and_mix_between_handles
            misuse_is_an_error_and_changes_nothing
            the_threads_current_context_is_left_alone
        }
        $each! { own_kernels:
            a_declared_kernel_runs_alike_on_the_gpu_and_the_cpu
            a_function_of_three_inputs_takes_every_route
            shared_memory_and_a_barrier_give_the_same_as_on_the_cpu
            scalars_of_any_size_reach_a_function
            a_function_of_another_package_is_never_taken_for_ours_of_that_name
            a_kernel_of_the_same_name_with_other_parameters_is_never_launched
            a_type_that_is_not_listed_gives_one_error_everywhere
            stale_kernels_are_refused
        }
        $each! { guide:
            a_transform_of_host_slices_takes_every_route
            a_transform_of_views_touches_nothing_else
            each_transform_of_a_chain_sees_the_one_before
            an_argmax_is_the_first_greatest_or_the_first_nan
            unequal_lengths_are_named_by_their_parameters
            shared_memory_is_allowed_up_to_the_cards_limit
            a_kernels_resources_and_its_time_can_be_seen
        }
        $each! { reductions:
            each_row_is_reduced_in_the_stated_order
            a_reduction_changes_its_own_elements_and_no_others
            a_range_stands_for_an_array_of_its_numbers
            a_shape_that_does_not_fit_is_refused
            a_function_sees_its_row_and_its_column
            few_heavy_elements_are_spread_over_every_multiprocessor
        }
        $each! { loops:
            a_loop_gives_the_plain_loops_results
            other_queues_and_threads_see_all_that_a_loop_has_queued
        }
        $each! { backends:
            every_call_on_arrays_gives_the_cpus_bits
            an_array_of_any_type_is_filled_and_cloned
            mistakes_give_the_cpus_errors
            an_array_stays_with_its_back_end
        }
        $each! { guest:
            arrays_pass_between_queues_in_the_order_of_the_calls
            a_write_waits_for_the_readers_on_every_queue
            halves_of_an_array_are_written_from_two_threads_and_queues
            everything_is_dropped_with_work_pending_on_any_queue
            nothing_waits_for_a_busy_default_stream
            a_download_waits_only_for_the_work_that_writes_its_array
            another_threads_capture_and_our_work_both_succeed
            work_on_a_borrowed_stream_is_captured_and_replayed
            memory_goes_in_and_out_by_its_pointer
            a_bad_pointer_is_refused
        }
        #[cfg(unix)]
        $each! { guest: a_forked_child_adds_on_the_cpu_and_is_refused_the_gpu }
        $each! { stream:
            copy_scale_and_triad_of_host_slices_equal_the_cpus
            copy_scale_and_triad_of_arrays_equal_the_cpus
            a_dot_has_the_same_bits_at_any_alignment_and_on_the_cpu
            a_dot_keeps_signed_zeros_infinities_and_subnormals
            a_dot_is_captured_and_replayed
            graphs_of_one_stream_are_replayed_at_once
            stream_operations_refuse_unequal_lengths
        }
        #[cfg(feature = "cust")]
        $each! { scenarios: cust_buffers_are_added_where_they_are }
        #[cfg(feature = "cust")]
        $each! { guest: a_cust_view_comes_after_the_default_streams_work cust_buffers_of_half_floats_are_added }
    };
}

/// Any bits at all, so NaNs, infinities and subnormals among them.
pub fn noise<T: Element>(len: usize, salt: u64) -> Vec<T> {
    from_noise(len, salt, T::from_low_bits)
}

pub fn from_noise<T: Copy>(len: usize, salt: u64, of_bits: impl Fn(u64) -> T) -> Vec<T> {
    let mix = |x: u64| (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31);
    // Tests are not optimised, so a long array repeats. No chunk's length is a multiple of this prime.
    let mut all =
        Vec::from_iter((0..len.min(131_071) as u64).map(|i| of_bits(mix(mix(i + (salt << 40))))));
    while all.len() < len {
        all.extend_from_within(..all.len().min(len - all.len()));
    }
    all
}

#[track_caller]
pub fn assert_sum<T: Element>(a: &[T], b: &[T], sum: &[T]) {
    let found = verify(a, b, sum).unwrap();
    assert!(found.passed(), "{} × {}: {found:?}", a.len(), T::DTYPE);
}

fn add_views<T: Element>(gpu: &Gpu, len: usize, offsets: [usize; 3], in_place: bool) {
    let [a, b, before] = [1, 2, 3].map(|salt| noise::<T>(len + 80, salt));
    let [in_a, in_b, in_out] = offsets.map(|offset| offset..offset + len);
    let [on_a, on_b, mut on_out] = [&a, &b, &before].map(|values| gpu.upload(values).unwrap());
    let (second, out) =
        (on_b.view(in_b.clone()).unwrap(), on_out.view_mut(in_out.clone()).unwrap());
    let first = if in_place {
        gpu.add_arrays_in_place(out, second).unwrap();
        &before[in_out.clone()]
    } else {
        gpu.add_arrays_into(on_a.view(in_a.clone()).unwrap(), second, out).unwrap();
        &a[in_a]
    };
    let after = on_out.download().unwrap();
    assert_sum(first, &b[in_b], &after[in_out.clone()]);
    assert!((0..after.len()).all(|i| in_out.contains(&i) || after[i].bits() == before[i].bits()));
}

pub fn any_launch_adds_any_view_and_touches_nothing_else(gpu: &Gpu) {
    let kernel_and_len = prop_oneof![
        (Just(Kernel::Simple), 0..3000usize),
        (Just(Kernel::Tuned), prop_oneof![0..300usize, 0..20_000usize]),
        (1..70usize, 0..70usize)
            .prop_map(|(columns, rows)| (Kernel::Matrix { columns }, rows * columns)),
    ];
    let offsets =
        prop_oneof![(0..40usize).prop_map(|offset| [offset; 3]), [0..40usize, 0..40, 0..40]];
    let (grid, block) =
        (prop::option::of([1..30u32, 1..4, 1..3]), prop::option::of([1..=64u32, 1..=4, 1..=4]));
    let cases = (
        prop::sample::select(&Dtype::ALL[..]),
        kernel_and_len,
        offsets,
        grid,
        block,
        any::<bool>(),
    );
    let config = ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(
        &cases,
        |(dtype, (kernel, len), offsets, grid, block, in_place)| {
            let launch = grid.map_or(Launch::new(kernel), |grid| Launch::new(kernel).grid(grid));
            let gpu = gpu.with_launch(block.map_or(launch, |block| launch.block(block))).unwrap();
            with_dtype!(dtype, T => add_views::<T>(&gpu, len, offsets, in_place));
            Ok(())
        },
    );
    outcome.unwrap();
}

/// With the handle's own launch, around the sizes of a pack and of a block, aligned and not.
pub fn add_views_of_every_type(gpu: &Gpu) {
    for dtype in Dtype::ALL {
        for bytes in [8, 24, 2040, 2048, 2056, 4088, 4104, 6136, 100_008] {
            for (offsets, in_place) in [([0; 3], false), ([0; 3], true), ([1, 2, 3], false)] {
                with_dtype!(dtype, T => add_views::<T>(gpu, bytes / dtype.size(), offsets, in_place));
            }
        }
    }
}

pub fn any_launch_may_hold_its_inputs(gpu: &Gpu) {
    add_views_of_every_type(&gpu.with_launch(Launch::default().hold_inputs(true)).unwrap());
}

/// Launches overlap, so this is where a missing wait would show. Each add reads the last one's
/// output half an array along, where other blocks wrote it, and overwrites an earlier one's input.
pub fn each_add_of_a_chain_sees_the_one_before(gpu: &Gpu) {
    for (len, steps) in [(1 << 9, 3000), (100_003, 300), (1 << 21, 24)] {
        let mut expected = [4, 5, 6].map(|salt| noise::<u32>(len + len / 2, salt));
        let mut arrays = expected.each_ref().map(|values| gpu.upload(values).unwrap());
        let window = |step: usize| step % 2 * (len / 2)..step % 2 * (len / 2) + len;
        for step in 0..steps {
            let [older, last, next] = &mut arrays;
            let (a, b) = (older.view(window(step)).unwrap(), last.view(window(step)).unwrap());
            gpu.add_arrays_into(a, b, next.view_mut(window(step)).unwrap()).unwrap();
            arrays.rotate_left(1);
        }
        for step in 0..steps {
            let [older, last, next] = &mut expected;
            window(step).for_each(|i| next[i] = older[i].wrapping_add(last[i]));
            expected.rotate_left(1);
        }
        assert!(arrays.map(|array| array.download().unwrap()) == expected, "a chain of {len}");
    }
}

pub fn add_slices<T: Element>(adder: &impl Adder, len: usize) {
    let (a, b) = (noise::<T>(len + 1, 1), noise::<T>(len + 3, 2));
    let (a, b) = (&a[1..], &b[3..]);
    assert_sum(a, b, &adder.add(a, b).unwrap());

    let before = noise::<T>(len + 6, 3);
    let mut out = before.clone();
    adder.add_into(a, b, &mut out[5..5 + len]).unwrap();
    assert_sum(a, b, &out[5..5 + len]);
    assert!([4, 5 + len].iter().all(|&i| out[i].bits() == before[i].bits()));

    out[..len].copy_from_slice(a);
    adder.add_in_place(&mut out[..len], b).unwrap();
    assert_sum(a, b, &out[..len]);
}

pub fn add_slices_of_every_size(adder: &impl Adder) {
    for dtype in Dtype::ALL {
        for len in [0, 1, 1000, (128 << 10) / dtype.size() + 1, 700_001] {
            with_dtype!(dtype, T => add_slices::<T>(adder, len));
        }
    }
    add_slices::<f64>(adder, 5_000_001);
}

pub fn host_slices_are_added_at_every_size_and_offset(gpu: &Gpu) {
    add_slices_of_every_size(gpu);
}

pub fn pinned_and_pageable_slices_mix(gpu: &Gpu) {
    let len = 900_001;
    for pinned in 0..8 {
        let mut pageable = [1, 2, 3].map(|salt| noise::<i16>(len, salt));
        let mut buffers = [0; 3].map(|_| gpu.pinned::<i16>(len + 2).unwrap());
        assert!(buffers[0].iter().all(|&value| value == 0));
        let mut slices =
            pageable.iter_mut().zip(&mut buffers).enumerate().map(|(i, (values, buffer))| {
                buffer[i..i + len].copy_from_slice(values);
                if pinned >> i & 1 == 1 { &mut buffer[i..i + len] } else { &mut values[..] }
            });
        let [a, b, out] = [0; 3].map(|_| slices.next().unwrap());
        gpu.add_into(a, b, out).unwrap();
        assert_sum(a, b, out);
        gpu.add_in_place(a, b).unwrap();
        assert!(a == out);
    }
}

pub fn large_arrays_are_uploaded_and_downloaded_in_order_with_adds(gpu: &Gpu) {
    let [a, b] = [1, 2].map(|salt| noise::<u64>(2_500_001, salt));
    let (mut on_a, on_b) = (gpu.upload(&a).unwrap(), gpu.upload(&b).unwrap());
    let sum = gpu.add_arrays(&on_a, &on_b).unwrap();
    on_a.upload_from(&b).unwrap();
    let doubled = gpu.add_arrays(&on_a, &on_b).unwrap();
    assert_sum(&b, &b, &doubled.download().unwrap());
    let mut pinned = gpu.pinned(a.len()).unwrap();
    sum.download_into(&mut pinned).unwrap();
    assert_sum(&a, &b, &pinned);
    assert_eq!(gpu.zeros::<f32>(3).unwrap().download().unwrap(), [0.0; 3]);
}

/// More threads than the pool has lanes.
pub fn threads_share_one_gpu(gpu: &Gpu) {
    let step = &gpu.upload(&[1u32; 5000]).unwrap();
    let totals = std::thread::scope(|scope| {
        let workers = [0; 24].map(|_| {
            scope.spawn(move || {
                add_slices::<f32>(gpu, 200_000);
                let mut total = gpu.zeros(step.len()).unwrap();
                (0..10).for_each(|_| gpu.add_arrays_in_place(&mut total, step).unwrap());
                total
            })
        });
        workers.map(|worker| worker.join().unwrap())
    });
    assert!(totals.iter().all(|total| total.download().unwrap() == [10; 5000]));
}

pub fn arrays_outlive_their_handle_and_mix_between_handles(gpu: &Gpu) {
    let other = vecadd::open_gpu(gpu.ordinal()).unwrap();
    let (a, b) = (gpu.upload(&[1, 2]).unwrap(), other.upload(&[10, 20]).unwrap());
    let sum = other.add_arrays(&a, &b).unwrap();
    drop((other, a));
    std::thread::spawn(move || drop(b)).join().unwrap();
    assert_eq!(sum.download().unwrap(), [11, 22]);
}

pub fn misuse_is_an_error_and_changes_nothing(gpu: &Gpu) {
    use ErrorKind::*;
    let (mut three, two) = (gpu.upload(&[1, 2, 3]).unwrap(), gpu.upload(&[1, 2]).unwrap());
    let mut host = [7, 7, 7];
    let rows_of_two = gpu.with_launch(Launch::new(Kernel::Matrix { columns: 2 })).unwrap();
    let no_columns = gpu.with_launch(Launch::new(Kernel::Matrix { columns: 0 })).unwrap();
    for (error, kind) in [
        (gpu.add_into(&[1, 2], &[1, 2], &mut host).err(), LengthMismatch),
        (gpu.add_in_place(&mut host, &[1]).err(), LengthMismatch),
        (gpu.add_arrays_in_place(&mut three, &two).err(), LengthMismatch),
        (gpu.add_arrays_into(&two, &two, &mut three).err(), LengthMismatch),
        (three.upload_from(&[1]).err(), LengthMismatch),
        (two.download_into(&mut host).err(), LengthMismatch),
        (three.view(2..4).err(), OutOfRange),
        (three.view(..=usize::MAX).err(), OutOfRange),
        (three.view_mut(..).unwrap().split_at(4).err(), OutOfRange),
        (rows_of_two.add_arrays(&three, &three).err(), InvalidLaunch),
        (no_columns.add_arrays(&three, &three).err(), InvalidLaunch),
        (gpu.with_launch(Launch::default().block([1280, 1, 1])).err(), InvalidLaunch),
        (gpu.zeros::<f64>(usize::MAX).err(), OutOfMemory),
        (gpu.zeros::<u8>(1 << 50).err(), OutOfMemory),
        (gpu.pinned::<f64>(usize::MAX).err(), OutOfMemory),
        (vecadd::open_gpu(usize::MAX).err(), NoSuchGpu),
    ] {
        assert_eq!(error.map(|error| error.kind()), Some(kind));
    }
    assert_eq!((three.download().unwrap(), host), (vec![1, 2, 3], [7, 7, 7]));
}

pub fn the_threads_current_context_is_left_alone(gpu: &Gpu) {
    let current = || {
        let mut context = std::ptr::null_mut();
        // SAFETY: `context` has room for a handle.
        unsafe { cust::sys::cuCtxGetCurrent(&mut context) };
        context
    };
    let use_vecadd = || add_slices::<f32>(&vecadd::open_gpu(0).unwrap(), 100);
    let check = || {
        use_vecadd();
        assert!(current().is_null());
        let last =
            cust::device::Device::get_device(vecadd::gpu_count().unwrap() as u32 - 1).unwrap();
        let theirs = cust::context::Context::new(last).unwrap();
        let buffer = cust::memory::DeviceBuffer::from_slice(&[5u8, 6]).unwrap();
        use_vecadd();
        add_slices::<f32>(gpu, 100);
        assert_eq!(current(), theirs.as_raw());
        assert_eq!(buffer.as_host_vec().unwrap(), [5, 6]);
    };
    std::thread::scope(|scope| scope.spawn(check).join().unwrap());
}

#[cfg(feature = "cust")]
pub fn cust_buffers_are_added_where_they_are(gpu: &Gpu) {
    use cust::memory::DeviceBuffer;
    let device = cust::device::Device::get_device(gpu.ordinal() as u32).unwrap();
    let _context = cust::context::Context::new(device).unwrap();
    let mut a = DeviceBuffer::from_slice(&[1.0f32, 2.0]).unwrap();
    let b = DeviceBuffer::from_slice(&[10.0f32, 20.0]).unwrap();
    gpu.add_arrays_in_place(gpu.view_cust_mut(&mut a).unwrap(), gpu.view_cust(&b).unwrap())
        .unwrap();
    drop(b);
    assert_eq!(a.as_host_vec().unwrap(), [11.0, 22.0]);
}

/// Each add shares an array with the last, and they are too long for the L2.
pub fn a_chain_of_new_arrays_that_turns_round_is_right_in_either_memory(gpu: &Gpu) {
    let len = vecadd_host::probe::info_of(gpu).l2_size / 4 + 1003;
    let (first, step) = (noise::<u32>(len, 1), noise::<u32>(len + 1, 2));
    for (compress, offset) in [(false, 0), (false, 1), (true, 0)] {
        let gpu = gpu.with_compression(compress);
        let (mut total, on_step) = (gpu.upload(&first).unwrap(), gpu.upload(&step).unwrap());
        for _ in 0..5 {
            total = gpu.add_arrays(&total, on_step.view(offset..offset + len).unwrap()).unwrap();
        }
        let fivefold = Vec::from_iter(step[offset..offset + len].iter().map(|x| x.wrapping_mul(5)));
        assert_sum(&first, &fivefold, &total.download().unwrap());

        let mut halves = gpu.upload(&vec![0.5f32; len]).unwrap();
        (0..3).for_each(|_| gpu.scale_array_in_place(2.0, &mut halves).unwrap());
        assert!(halves.download().unwrap() == vec![4.0; len]);
    }
}

/// Each route is tried six times in a row. Uploads under 32 KiB have only one.
pub fn repeated_transfers_are_right_by_every_route(gpu: &Gpu) {
    for (len, salt) in
        [1, 20_001, 40_001, 700_001].into_iter().flat_map(|len| (0..12).map(move |n| (len, n)))
    {
        let values = noise::<u8>(len, salt);
        assert!(gpu.upload(&values).unwrap().download().unwrap() == values);
    }
}
