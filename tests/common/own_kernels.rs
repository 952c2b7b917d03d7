//! What must hold of users' own kernels on any GPU. The lessons stand in for them.

use crate::scenarios::{assert_sum, noise};
use vecadd::{Adder, Cpu, ErrorKind, Geometry, Gpu, KernelOps, Kernels, Result, verify_transform};
use vecadd_kernels::lessons::memory_spaces::{BLOCK, add_mirrored};
use vecadd_kernels::lessons::{blend::blend, quotient::quotient};
use vecadd_kernels::matrix::matrix;

pub fn a_declared_kernel_runs_alike_on_the_gpu_and_the_cpu(gpu: &Gpu) {
    let (rows, columns, geometry) = (7usize, 9usize, Geometry::new([2, 1, 1], [4, 2, 1]));
    let [a, b, mut out] = [1, 2, 3].map(|salt| noise::<u16>(rows * columns, salt));
    let [on_a, on_b, mut on_out] = [&a, &b, &out].map(|values| gpu.upload(values).unwrap());
    let (x, y, sum) =
        (on_a.view(..).unwrap(), on_b.view(..).unwrap(), on_out.view_mut(..).unwrap());
    // SAFETY: the arrays are separate, which is all that this kernel asks.
    unsafe {
        gpu.launch_on_arrays(matrix, geometry, (x, y, sum, rows, columns)).unwrap();
        Cpu::new().launch(matrix, geometry, (&a[..], &b[..], &mut out[..], rows, columns)).unwrap();
    }
    assert_sum(&a, &b, &out);
    assert_eq!(on_out.download().unwrap(), out);
}

pub fn with_lessons(gpu: &Gpu) -> Gpu {
    const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/lessons.ptx"));
    // SAFETY: this PTX is what the lessons' declarations compile to.
    gpu.with_kernels(unsafe { Kernels::new(("vecadd-kernels", Ok(&[((5, 2), PTX)]))) }).unwrap()
}

/// Blends host slices in place, with the third input pinned if it can be.
pub fn blend_slices(gpu: &Gpu, len: usize) {
    let [from, to, share] = [1, 2, 3].map(|salt| noise::<f32>(len, salt));
    let (mut out, mut pinned) = (from.clone(), gpu.pinned(len).ok());
    pinned.iter_mut().for_each(|buffer| buffer.copy_from_slice(&share));
    gpu.transform(blend, (&mut out, &to, pinned.as_deref().unwrap_or(&share), 0.5)).unwrap();
    assert_eq!(verify_transform(blend, (&from, &to, &share, 0.5), &out).unwrap().count, 0);
}

pub fn a_function_of_three_inputs_takes_every_route(gpu: &Gpu) {
    let gpu = &with_lessons(gpu);
    [1, 1000, 3_000_001].into_iter().for_each(|len| blend_slices(gpu, len));
    let (len, values) = (10_001, [1, 2, 3].map(|salt| noise::<vecadd::f16>(10_010, salt)));
    let arrays = values.each_ref().map(|values| gpu.upload(values).unwrap());
    for offsets in [[0; 3], [1, 0, 5]] {
        let range = |n: usize| offsets[n]..offsets[n] + len;
        let mut out = gpu.clone_array(&arrays[0]).unwrap();
        let [to, share] = [1, 2].map(|n| arrays[n].view(range(n)).unwrap());
        gpu.transform_arrays(blend, (out.view_mut(range(0)).unwrap(), to, share, 0.5)).unwrap();
        let [from, to, share] = [0, 1, 2].map(|n| &values[n][range(n)]);
        let out = &out.download().unwrap()[range(0)];
        assert_eq!(verify_transform(blend, (from, to, share, 0.5), out).unwrap().count, 0);
    }
}

pub fn shared_memory_and_a_barrier_give_the_same_as_on_the_cpu(gpu: &Gpu) {
    let (gpu, values) = (with_lessons(gpu), noise::<u32>(37 * BLOCK, 1));
    let [mut from_cpu, mut from_slices] = [2, 3].map(|salt| noise::<u32>(values.len() + 5, salt));
    let (on_gpu, mut from_arrays) = (gpu.upload(&values).unwrap(), gpu.upload(&from_cpu).unwrap());
    let spare = from_slices[values.len()..].to_vec();
    let geometry = Geometry::covering(values.len(), BLOCK as u32);
    // SAFETY: there is a thread for each element, in blocks of `BLOCK`.
    unsafe {
        Cpu::new().launch(add_mirrored, geometry, (&values, &mut from_cpu)).unwrap();
        gpu.launch(add_mirrored, geometry, (&values, &mut from_slices)).unwrap();
        gpu.launch_on_arrays(add_mirrored, geometry, (&on_gpu, &mut from_arrays)).unwrap();
        gpu.launch(add_mirrored, Geometry::covering(0, 256), (&[0u32; 0], &mut [0u32; 0])).unwrap();
    }
    assert_eq!(from_cpu[BLOCK], values[BLOCK].wrapping_add(values[2 * BLOCK - 1]));
    assert!(from_arrays.download().unwrap() == from_cpu);
    assert!(from_slices == [&from_cpu[..values.len()], &spare].concat());
}

pub fn scalars_of_any_size_reach_a_function(gpu: &Gpu) {
    let gpu = with_lessons(gpu);
    let [x, y] = [[7, -9], [2, 4]].map(|values| gpu.upload(&values).unwrap());
    let result = gpu.transform_arrays(quotient, (&x, &y, -3, 40_000)).unwrap();
    assert_eq!(gpu.add_arrays(&result, &y).unwrap().download().unwrap(), [-119_995, -119_998]);
}

pub fn a_function_of_another_package_is_never_taken_for_ours_of_that_name(gpu: &Gpu) {
    #[vecadd_device::transform(types = [f32])]
    fn add<T: vecadd_device::Math>(a: T, b: T) -> T {
        a - b
    }
    let error = gpu.transform(add, (&[1f32], &[1.0])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidPtx);
    assert!(error.to_string().contains("with_kernels"), "{error}");
    assert_eq!(gpu.add(&[1f32], &[1.0]).unwrap(), [2.0]);
}

/// The build refuses such twins, so this one is given the library's PTX as its own.
pub fn a_kernel_of_the_same_name_with_other_parameters_is_never_launched(gpu: &Gpu) {
    #[vecadd_device::transform(types = [f32])]
    fn add<T>(x: T) -> T {
        x
    }
    // With its record, it would be refused as the PTX of other source.
    let ptx = include_str!("../../ptx/add.ptx").replace("// vecadd:", "//").leak();
    let builds = vec![((5, 2), &*ptx)].leak();
    // SAFETY: the one entry that is asked for is refused.
    let twins = unsafe { Kernels::new((env!("CARGO_PKG_NAME"), Ok(builds))) };
    let error = gpu.with_kernels(twins).unwrap().transform(add, &[1f32]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidPtx);
    assert!(error.to_string().contains("declared with parameters of [16, 16, 48]"), "{error}");
}

pub fn a_type_that_is_not_listed_gives_one_error_everywhere(gpu: &Gpu) {
    let (gpu, values) = (with_lessons(gpu), [vecadd::bf16::ONE]);
    let [array, mut out] = [(); 2].map(|()| gpu.upload(&values).unwrap());
    for error in [
        Cpu::new().transform(blend, (&mut values.clone(), &values, &values, 1.0)).unwrap_err(),
        gpu.transform(blend, (&mut values.clone(), &values, &values, 1.0)).unwrap_err(),
        gpu.transform_arrays(blend, (&mut out, &array, &array, 1.0)).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::InvalidPtx);
        assert_eq!(
            error.to_string(),
            "blend is not declared for bf16\n  add that to the `types` of its declaration, which are f32, f16"
        );
    }
}

pub fn stale_kernels_are_refused(gpu: &Gpu) {
    // SAFETY: there is no PTX.
    let stale = unsafe { Kernels::new(("edited", Err("lib.rs has changed"))) };
    let error = gpu.with_kernels(stale).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::StalePtx);
    assert!(error.to_string().contains("lib.rs has changed"), "{error}");
}

/// Ways for one thread to panic among many. Each ruins the GPU for its process.
pub const PANICS: [fn(&Gpu) -> Result<()>; 3] = [
    |gpu| {
        let [x, y] = one_zero_divisor().map(|values| gpu.upload(&values));
        gpu.transform_arrays(quotient, (&x?, &y?, 0, 0))?.download().map(drop)
    },
    |gpu| {
        let [x, y] = one_zero_divisor();
        gpu.transform(quotient, (&x, &y, 0, 0)).map(drop)
    },
    // SAFETY: the last thread's index is checked. The others wait for it at the barrier.
    |gpu| unsafe {
        let geometry = Geometry::line(4, BLOCK as u32);
        gpu.launch(add_mirrored, geometry, (&[1u32; 4 * BLOCK - 1], &mut [0u32; 4 * BLOCK]))
    },
];

fn one_zero_divisor() -> [Vec<i32>; 2] {
    [vec![1; 3_000_000], (0..3_000_000).map(|i| i - 1_234_567).collect()]
}
