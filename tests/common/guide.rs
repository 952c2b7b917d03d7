//! What must hold of transforms, reductions and general kernels on any GPU. The guide's kernels stand in for them.

use crate::scenarios::noise;
use vecadd::{Cpu, ErrorKind, Geometry, Gpu, KernelOps, Kernels, bf16, verify_transform};
use vecadd_kernels::guide::adam::{Step, adam, choose, to_bf16};
use vecadd_kernels::guide::reduce::{Peak, argmax, sum};
use vecadd_kernels::guide::softmax::{BLOCK, softmax};
use vecadd_kernels::guide::{matmul::matmul, stencil::diffuse};

const STEP: Step = Step { rate: 0.5, decay: [0.9, 0.999], epsilon: 1e-8 };

pub fn with_guide(gpu: &Gpu) -> Gpu {
    const BUILDS: &[((u32, u32), &str)] =
        &[((5, 2), include_str!(concat!(env!("OUT_DIR"), "/guide.ptx")))];
    // SAFETY: this PTX is what the guide's declarations compile to.
    gpu.with_kernels(unsafe { Kernels::new(("vecadd-kernels", Ok(BUILDS))) }).unwrap()
}

/// Takes each kind of transform through the pipeline, with some arrays pinned if they can be.
pub fn transform_slices(gpu: &Gpu, len: usize) {
    let [weight, mean, square, gradient] = [1, 2, 3, 4].map(|salt| noise::<f32>(len, salt));
    let (mut new_weight, mut pageable, mut new_square) =
        (weight.clone(), mean.clone(), square.clone());
    let mut pinned = gpu.pinned(len).ok();
    let new_mean = pinned.as_deref_mut().unwrap_or(&mut pageable);
    new_mean.copy_from_slice(&mean);
    gpu.transform(adam, (&mut new_weight, &mut *new_mean, &mut new_square, &gradient, STEP))
        .unwrap();
    let found = verify_transform(
        adam,
        (&weight, &mean, &square, &gradient, STEP),
        (&new_weight, &*new_mean, &new_square),
    );
    assert_eq!(found.unwrap().count, 0);

    let mask = Vec::from_iter(gradient.iter().map(|value| value.is_sign_negative()));
    let chosen = gpu.transform(choose, (&mask, &*new_mean, &square)).unwrap();
    assert_eq!(verify_transform(choose, (&mask, &*new_mean, &square), &chosen).unwrap().count, 0);
    assert_eq!(
        verify_transform(to_bf16, &weight, &gpu.transform(to_bf16, &weight).unwrap())
            .unwrap()
            .count,
        0
    );
    gpu.transform_into(diffuse, (&weight, 0.25), &mut *new_mean).unwrap();
    assert_eq!(verify_transform(diffuse, (&weight, 0.25), &*new_mean).unwrap().count, 0);
}

pub fn a_transform_of_host_slices_takes_every_route(gpu: &Gpu) {
    let gpu = &with_guide(gpu);
    [0, 1, 1000, 600_001].into_iter().for_each(|len| transform_slices(gpu, len));
    let (mut from, mut to) =
        (gpu.pinned::<f32>(200_001).unwrap(), gpu.pinned::<bf16>(200_001).unwrap());
    from.copy_from_slice(&noise(200_001, 1));
    gpu.transform_into(to_bf16, &from, &mut to).unwrap();
    assert_eq!(verify_transform(to_bf16, &*from, &*to).unwrap().count, 0);
}

pub fn a_transform_of_views_touches_nothing_else(gpu: &Gpu) {
    let (gpu, values) = (with_guide(gpu), noise::<f32>(10_000, 1));
    let on_gpu = gpu.upload(&values).unwrap();
    for (from, to, len) in [(0, 0, 4096), (4, 8, 5001), (1, 0, 5001), (0, 3, 4097), (7, 7, 0)] {
        let mut out = gpu.upload(&[bf16::MAX; 10_000]).unwrap();
        gpu.transform_arrays_into(
            to_bf16,
            on_gpu.view(from..from + len).unwrap(),
            out.view_mut(to..to + len).unwrap(),
        )
        .unwrap();
        let mut out = out.download().unwrap();
        let written = Vec::from_iter(out.drain(to..to + len));
        assert_eq!(
            verify_transform(to_bf16, &values[from..from + len], &written).unwrap().count,
            0
        );
        assert!(out.iter().all(|&value| value == bf16::MAX));
    }
}

/// On the fake's small cache and on a real one, these arrays are long enough for launches to turn round.
pub fn each_transform_of_a_chain_sees_the_one_before(gpu: &Gpu) {
    let (gpu, len) = (with_guide(gpu), vecadd_host::probe::info_of(gpu).l2_size / 8 + 3);
    let mut expected = Vec::from_iter(noise::<u16>(len, 1).into_iter().map(f32::from));
    let mut rod = gpu.upload(&expected).unwrap();
    for _ in 0..4 {
        rod = gpu.transform_arrays(diffuse, (&rod, 0.25)).unwrap();
        expected = Cpu::new().transform(diffuse, (&expected, 0.25)).unwrap();
    }
    let total = gpu.reduce_arrays(sum, &rod).unwrap();
    assert!(rod.download().unwrap() == expected);
    assert_eq!(total, Cpu::new().reduce(sum, &expected).unwrap());
}

pub fn an_argmax_is_the_first_greatest_or_the_first_nan(gpu: &Gpu) {
    let (gpu, mut values) = (with_guide(gpu), vec![-0.0f32; 50_001]);
    let mut peak = gpu.upload(&[Peak { index: 9, value: 9.0 }]).unwrap();
    gpu.reduce_arrays_into(argmax, &gpu.zeros::<f32>(0).unwrap(), &mut peak).unwrap();
    assert_eq!(peak.download().unwrap()[0].index, 9);
    for (place, value, winner) in [
        (7, 0.0, 0),
        (50_000, 1.0, 50_000),
        (4099, 1.0, 4099),
        (30_000, f32::NAN, 30_000),
        (40_000, f32::NAN, 30_000),
    ] {
        values[place] = value;
        gpu.reduce_arrays_into(argmax, &gpu.upload(&values).unwrap(), &mut peak).unwrap();
        for found in [peak.download().unwrap()[0], gpu.reduce(argmax, &values).unwrap().unwrap()] {
            assert_eq!((found.index, found.value.to_bits()), (winner, values[winner].to_bits()));
        }
    }
}

pub fn unequal_lengths_are_named_by_their_parameters(gpu: &Gpu) {
    let (gpu, mut out) = (with_guide(gpu), [7.0; 2]);
    let error =
        gpu.transform_into(choose, (&[true; 2], &[1.0; 3], &[2.0; 2]), &mut out).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the lengths differ: mask has 2, a has 3, b has 2, the output has 2"
    );
    assert_eq!((error.kind(), out), (ErrorKind::LengthMismatch, [7.0; 2]));
}

pub fn shared_memory_is_allowed_up_to_the_cards_limit(gpu: &Gpu) {
    let (gpu, most) = (with_guide(gpu), vecadd_host::probe::info_of(gpu).limits.shared_bytes);
    let (fixed, mut shares) = (gpu.resources(softmax).unwrap()[0].shared_bytes, [0.0; 4]);
    for (bytes, is_allowed) in [
        (16, true),
        (48 << 10, true),
        (most - fixed, true),
        (most - fixed + 1, false),
        (1 << 32, false),
    ] {
        let geometry = Geometry::line(1, BLOCK).with_shared_bytes(bytes);
        // SAFETY: the one row has a block of `BLOCK` threads, with shared memory for it.
        match unsafe { gpu.launch(softmax, geometry, (&[3.0; 4], &mut shares, 4)) } {
            Ok(()) => assert!(is_allowed && std::mem::take(&mut shares) == [0.25; 4]),
            Err(error) => {
                assert!(!is_allowed && error.kind() == ErrorKind::InvalidLaunch, "{error}");
                assert!(error.to_string().contains(&format!("which allows {most}")), "{error}");
            }
        }
    }
}

pub fn a_kernels_resources_and_its_time_can_be_seen(gpu: &Gpu) {
    assert_eq!(gpu.resources(matmul).unwrap_err().kind(), ErrorKind::InvalidPtx);
    let gpu = with_guide(gpu);
    let [found] = &gpu.resources(matmul).unwrap()[..] else { panic!("it has one entry") };
    assert_eq!(
        (&*found.name, found.shared_bytes, found.local_bytes, found.most_threads),
        ("matmul", 8192, 0, 1024)
    );
    assert!((8..=64).contains(&found.registers));
    let names = Vec::from_iter(gpu.resources(sum).unwrap().into_iter().map(|found| found.name));
    assert_eq!(names, ["reduce_sum"]);

    let (values, mut total) = (gpu.upload(&[1.0f32; 3]).unwrap(), gpu.zeros(1).unwrap());
    gpu.time(|| gpu.reduce_arrays_into(sum, &values, &mut total)).unwrap();
    assert_eq!(total.download().unwrap(), [3.0]);
    assert_eq!(gpu.time(|| values.view(..4).map(drop)).unwrap_err().kind(), ErrorKind::OutOfRange);
}
