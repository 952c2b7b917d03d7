//! Sizes that only a real GPU gets through in good time.

use crate::guide::with_guide;
use crate::scenarios::{assert_sum, noise};
use crate::stream::ordinary;
use crate::{open_default, open_portable};
use vecadd::{Adder, Cpu, Element, Geometry, KernelOps, Kernels, bf16, f16};
use vecadd_device::{Output, Thread};
use vecadd_host::element::Number;
use vecadd_host::launch::Build;
use vecadd_host::probe::{free_memory_of, info_of, jobs_by_copy_engines};
use vecadd_kernels::guide::scan::{BLOCK, scan};
use vecadd_kernels::guide::{conjugate_gradients::relieve, monte_carlo::hits};

crate::tests![
    every_pair_of_half_floats_is_added_exactly,
    a_dot_of_two_levels_of_tickets_equals_the_cpus,
    slices_of_several_pieces_are_changed_and_reduced,
    rows_that_need_several_launches_are_all_reduced,
    a_scan_of_far_more_blocks_than_run_at_once_is_right,
    large_pinned_buffers_go_by_both_routes,
    a_launch_takes_its_local_memory_from_the_spares,
];

fn every_pair_of_half_floats_is_added_exactly() {
    fn check<T: Element>(gpu: &vecadd::Gpu) {
        // Each value, 256 times over, meets each value by sliding the second input along.
        const ALL: usize = 1 << 16;
        const LEN: usize = 256 * ALL;
        let a: Vec<T> = (0..LEN).map(|i| T::from_low_bits((i + i / ALL * 256) as u64)).collect();
        let b: Vec<T> = (0..LEN + 256).map(|i| T::from_low_bits(i as u64)).collect();
        let (on_a, on_b) = (gpu.upload(&a).unwrap(), gpu.upload(&b).unwrap());
        let (mut on_sum, mut sum) = (gpu.zeros(LEN).unwrap(), a.clone());
        for shift in 0..256 {
            gpu.add_arrays_into(&on_a, on_b.view(shift..shift + LEN).unwrap(), &mut on_sum)
                .unwrap();
            on_sum.download_into(&mut sum).unwrap();
            assert_sum(&a, &b[shift..shift + LEN], &sum);
        }
    }
    let between = [
        (include_str!("../../ptx/add_sm60.ptx"), (6, 0)),
        (include_str!("../../ptx/add_sm80.ptx"), (8, 0)),
    ]
    .map(|(ptx, capability)| Build { ptx, capability, is_partial: true })
    // SAFETY: these are our own kernels, as built for the cards between the oldest and this one.
    .map(|build| unsafe { vecadd_host::gpu::open(0, &[build], crate::PORTABLE_PTX) }.unwrap());
    for gpu in [open_default(), open_portable()].into_iter().chain(between) {
        check::<f16>(&gpu);
        check::<bf16>(&gpu);
    }
}

fn a_dot_of_two_levels_of_tickets_equals_the_cpus() {
    let (gpu, [a, b]) =
        (open_default(), [1, 2].map(|salt| ordinary(40_000_001, salt, |x| x as f32)));
    let on_gpu = gpu.dot_arrays(&gpu.upload(&a).unwrap(), &gpu.upload(&b).unwrap()).unwrap();
    assert_eq!(on_gpu.to_bits(), Cpu::new().dot(&a, &b).unwrap().to_bits());
}

fn slices_of_several_pieces_are_changed_and_reduced() {
    const LEN: usize = 2 * 3 * 6_000_001;
    let (gpu, [before, force]) =
        (with_guide(&open_default()), [1, 2].map(|salt| ordinary(LEN, salt, |x| x)));
    for shape in [[1, LEN], [2, LEN / 2], [LEN / 3, 3]] {
        let (mut on_gpu, mut on_cpu) = (before.clone(), before.clone());
        let found = gpu.reduce_rows(relieve, shape, (&mut on_gpu, &force, &[2.0], 0.6)).unwrap();
        let expected =
            Cpu::new().reduce_rows(relieve, shape, (&mut on_cpu, &force, &[2.0], 0.6)).unwrap();
        assert!(found == expected && on_gpu == on_cpu && on_gpu != before, "{shape:?}");
    }
}

fn rows_that_need_several_launches_are_all_reduced() {
    let (gpu, shape @ [rows, columns]) = (with_guide(&open_default()), [600_000, 1100]);
    let found = gpu.reduce_rows(hits, shape, (0..rows * columns, [1, 2])).unwrap();
    assert!(found == Cpu::new().reduce_rows(hits, shape, (0..rows * columns, [1, 2])).unwrap());
}

fn a_scan_of_far_more_blocks_than_run_at_once_is_right() {
    let (gpu, len) = (with_guide(&open_default()), 10_000_001usize);
    let (mut values, blocks) = (Vec::from_iter(0..len as u64), len.div_ceil(BLOCK));
    let arguments = (&mut values, &mut vec![0; blocks + 1], &mut vec![0; 2 * blocks]);
    // SAFETY: there is a thread for each value, in blocks of `BLOCK`, with the flags and the totals that those need.
    unsafe { gpu.launch(scan, Geometry::covering(len, BLOCK as u32), arguments) }.unwrap();
    assert!(values.into_iter().eq((0..len as u64).map(|i| i * (i + 1) / 2)));
}

fn large_pinned_buffers_go_by_both_routes() {
    let (gpu, len) = (open_default(), 40_000_001);
    let [a, b, mut out] = [1, 2, 3].map(|salt| {
        let mut buffer = gpu.pinned::<f64>(len).unwrap();
        buffer.copy_from_slice(&noise(len, salt));
        buffer
    });
    gpu.add_into(&a[..1 << 20], &b[..1 << 20], &mut out[..1 << 20]).unwrap();
    assert_eq!(jobs_by_copy_engines(&gpu), 0);
    for by_engines in [0, 0, 1] {
        out.fill(0.0);
        gpu.add_into(&a, &b, &mut out).unwrap();
        assert_eq!(jobs_by_copy_engines(&gpu), by_engines);
        assert_sum(&a, &b, &out);
    }
    out.copy_from_slice(&b);
    gpu.add_in_place(&mut out[1..], &a[1..]).unwrap();
    assert_eq!(jobs_by_copy_engines(&gpu), 2);
    assert_sum(&b[1..], &a[1..], &out[1..]);
}

vecadd_device::kernel! {
    /// There must be one thread.
    unsafe fn through_local_memory(_thread: Thread, out: Output<u32>) {
        // SAFETY: there is no other thread.
        unsafe { out.set(0, 7) }
    }
}

/// The driver sets a thread's local memory aside for all the threads that the GPU can hold.
fn a_launch_takes_its_local_memory_from_the_spares() {
    const LOCAL_BYTES: usize = 8192;
    const PTX: &str = "
        .version 7.0
        .target sm_52
        .address_size 64
        .visible .entry through_local_memory(.param .align 8 .b8 out[16]) {
            .local .align 4 .b8 room[8192];
            .reg .b64 start, len, place;
            .reg .b32 word;
            ld.param.u64 start, [out];
            ld.param.u64 len, [out+8];
            mov.u64 place, room;
            mad.lo.u64 place, len, 4, place;
            st.local.u32 [place], 7;
            ld.local.u32 word, [room+4];
            st.u32 [start], word;
            ret;
        }";
    // SAFETY: given one element, this PTX does what the declaration does.
    let kernels = unsafe { Kernels::new((env!("CARGO_PKG_NAME"), Ok(&[((5, 2), PTX)]))) };
    let gpu = open_default().with_kernels(kernels).unwrap();
    let info = info_of(&gpu);
    let needed = LOCAL_BYTES * (info.multiprocessors * info.threads_per_multiprocessor) as usize;
    let (mut out, spare) = (gpu.zeros(1).unwrap(), gpu.zeros::<u8>(needed * 3 / 2).unwrap());
    let _rest = gpu.zeros::<u8>(free_memory_of(0).unwrap() - needed / 4).unwrap();
    drop(spare);
    // SAFETY: there is one thread.
    unsafe { gpu.launch_on_arrays(through_local_memory, Geometry::line(1, 1), (&mut out,)) }
        .unwrap();
    assert_eq!((out.download().unwrap(), gpu.release_spare_memory()), (vec![7], 0));
}
