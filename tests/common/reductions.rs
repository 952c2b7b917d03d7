//! What must hold of reductions on any GPU, and of the launch that a function is given.

use crate::guide::with_guide;
use crate::scenarios::noise;
use vecadd::{Backend, Cpu, ErrorKind, Geometry, Gpu, KernelOps, verify_transform};
use vecadd_host::probe::info_of;
use vecadd_kernels::guide::bodies::{Body, pull, pull_of_all};
use vecadd_kernels::guide::conjugate_gradients::{forces, relieve};
use vecadd_kernels::guide::monte_carlo::hits;
use vecadd_kernels::guide::reduce::{argmax, moments, sum};

/// Finite, and of such different sizes that any other order rounds otherwise.
fn values(len: usize, salt: u64) -> Vec<f32> {
    noise::<i16>(len, salt).into_iter().map(|x| f32::from(x).powi(3) / 7.0).collect()
}

fn pairwise<T: Copy + std::ops::Add<Output = T>>(values: &[T]) -> T {
    let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
    if left.is_empty() { right[0] } else { pairwise(left) + pairwise(right) }
}

fn both(gpu: &Gpu) -> [Backend; 2] {
    [Backend::Gpu(with_guide(gpu)), Backend::Cpu(Cpu::new())]
}

pub fn each_row_is_reduced_in_the_stated_order(gpu: &Gpu) {
    let columns =
        [1, 2, 3, 4, 15, 16, 17, 20, 33, 64, 100, 129, 511, 512, 513, 1001, 4096, 70_001, 140_000];
    let all = values(3 * 140_000 + 1, 1);
    for backend in both(gpu) {
        let array = backend.upload(&all).unwrap();
        for (columns, skip) in columns.into_iter().flat_map(|columns| [(columns, 0), (columns, 1)])
        {
            let rows = (5000 / columns).clamp(3, 131);
            let (shape, range) = ([rows, columns], skip..skip + rows * columns);
            let (matrix, view) = (&all[range.clone()], array.view(range).unwrap());
            let expected = Vec::from_iter(matrix.chunks(columns).map(pairwise));
            let sums = backend.reduce_array_rows(sum, shape, view).unwrap();
            assert!(sums.download().unwrap() == expected, "{shape:?}");

            let squares = Vec::from_iter(matrix.iter().map(|&x| f64::from(x) * f64::from(x)));
            let (_, found) = backend.reduce_rows(moments, shape, matrix).unwrap();
            assert!(found.into_iter().eq(squares.chunks(columns).map(pairwise)), "{shape:?}");

            let peaks = backend.reduce_array_rows(argmax, shape, view).unwrap().download().unwrap();
            for (row, (peak, own)) in peaks.iter().zip(matrix.chunks(columns)).enumerate() {
                let greatest = own.iter().copied().fold(f32::MIN, f32::max);
                assert_eq!(
                    Some(peak.index - row * columns),
                    own.iter().position(|&x| x == greatest)
                );
            }
        }
    }
}

pub fn a_reduction_changes_its_own_elements_and_no_others(gpu: &Gpu) {
    let wide = |len, salt| Vec::from_iter(values(len, salt).into_iter().map(f64::from));
    for backend in both(gpu) {
        for (len, skip) in [(1, 0), (7, 2), (256, 0), (257, 2), (5000, 1), (70_001, 0)] {
            let (mut expected, force) = (wide(len + 5, 1), wide(len, 2));
            let (mut slice, mut array) = (expected.clone(), backend.upload(&expected).unwrap());
            let own = skip..skip + len;
            expected[own.clone()].iter_mut().zip(&force).for_each(|(x, force)| *x -= 0.3 * force);
            let square = pairwise(&Vec::from_iter(expected[own.clone()].iter().map(|x| x * x)));

            let arguments = (
                array.view_mut(own.clone()).unwrap(),
                &backend.upload(&force).unwrap(),
                &backend.upload(&[2.0]).unwrap(),
                0.6,
            );
            assert_eq!(
                backend.reduce_arrays(relieve, arguments).unwrap(),
                Some((square, 0.3)),
                "{len}"
            );
            assert_eq!(
                backend.reduce(relieve, (&mut slice[own], &force, &[2.0], 0.6)).unwrap(),
                Some((square, 0.3))
            );
            assert!(array.download().unwrap() == expected && slice == expected, "{len}");
        }
        for side in [3, 130] {
            let (shifts, mut expected) = (wide(side * side, 3), vec![0.0; side * side]);
            let each = expected
                .iter_mut()
                .enumerate()
                .map(|(i, force)| forces::call(force, i, &shifts, side as u32));
            let sums = Vec::from_iter(Vec::from_iter(each).chunks(side).map(pairwise));
            let mut found = vec![f64::NAN; side * side];
            assert_eq!(
                backend
                    .reduce_rows(forces, [side, side], (&mut found, &shifts, side as u32))
                    .unwrap(),
                sums
            );
            assert!(found == expected);
        }
    }
}

pub fn a_range_stands_for_an_array_of_its_numbers(gpu: &Gpu) {
    let of = |range: std::ops::Range<usize>| {
        range.map(|sample| hits::call(sample, [1, 2])).reduce(|a, b| a + b)
    };
    for backend in both(gpu) {
        for (start, len) in [(9, 0), (0, 1), (5, 4001), (u32::MAX as usize - 9, 300_007)] {
            let range = start..start + len;
            assert_eq!(backend.reduce(hits, (range.clone(), [1, 2])).unwrap(), of(range));
        }
        let rows = backend.reduce_array_rows(hits, [3, 50], (7..157, [1, 2])).unwrap();
        assert_eq!(
            rows.download().unwrap(),
            [7..57, 57..107, 107..157].map(|row| of(row).unwrap())
        );
        let error = backend.reduce(hits, (0..usize::MAX, [1, 2])).unwrap_err();
        assert!(
            error.kind() == ErrorKind::OutOfRange && error.to_string().contains("at most 2^40"),
            "{error}"
        );
    }
}

pub fn a_shape_that_does_not_fit_is_refused(gpu: &Gpu) {
    for backend in both(gpu) {
        let (six, mut out) =
            (backend.upload(&[1f32; 6]).unwrap(), backend.upload(&[9f32; 2]).unwrap());
        for (shape, message) in [
            ([2, 4], "sum is given 6 elements, which are not 2 rows of 4"),
            ([2, 0], "sum is given rows of no columns, which have no value"),
            ([3, 2], "the result of sum is 3 elements, and the output has 2"),
            ([usize::MAX, 2], "a reduction takes at most 2^40"),
        ] {
            let error = backend.reduce_array_rows_into(sum, shape, &six, &mut out).unwrap_err();
            assert!(error.to_string().contains(message), "{error}");
        }
        assert_eq!(out.download().unwrap(), [9.0; 2]);
        assert_eq!(backend.reduce_rows(sum, [0, 5], &[]).unwrap(), [0f32; 0]);
    }
}

fn bodies(count: usize) -> Vec<Body> {
    let body =
        |&[x, y, z, mass]: &[u8; 4]| Body { place: [x, y, z].map(f32::from), mass: mass.into() };
    noise::<u8>(4 * count, 1).as_chunks().0.iter().map(body).collect()
}

/// It has enough elements for each thread to take a long run, and so no team.
pub fn a_function_sees_its_row_and_its_column(gpu: &Gpu) {
    let rows = 40 * info_of(gpu).multiprocessors as usize + 1;
    let (gpu, bodies) = (with_guide(gpu), bodies(14_001));
    let found = gpu.reduce_rows(pull, [rows, bodies.len()], &bodies).unwrap();
    let expected = Cpu::new().reduce_rows(pull, [rows, bodies.len()], &bodies).unwrap();
    let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
    assert!(pairs.all(|(found, expected)| (found - expected).abs() < 2e-3));
    assert!(expected.as_flattened().iter().any(|part| part.abs() > 10.0));
}

pub fn few_heavy_elements_are_spread_over_every_multiprocessor(gpu: &Gpu) {
    let multiprocessors = info_of(gpu).multiprocessors;
    let (gpu, bodies) = (with_guide(gpu), bodies(32 * multiprocessors as usize));
    let (array, launched) = (gpu.upload(&bodies).unwrap(), || {
        let all = gpu.resources(pull_of_all).unwrap().into_iter();
        Vec::from_iter(all.filter_map(|found| Some((found.name, found.last_launch?))))
    });
    assert_eq!(launched(), []);
    let pulls = gpu.transform_arrays(pull_of_all, (&array, &array)).unwrap().download().unwrap();
    assert!(verify_transform(pull_of_all, (&bodies, &bodies), &pulls).unwrap().passed());
    assert_eq!(
        launched(),
        [("spread_pull_of_all".into(), Geometry::line(multiprocessors, 64).with_shared_bytes(4))]
    );
}
