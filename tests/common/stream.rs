//! Copy, scale, triad and dot, on any GPU and on the CPU. `scenarios.rs` lists the GPU's scenarios.

use crate::guest::on_stream;
use crate::other_code::{TheirStream, enter_context, is_busy};
use crate::scenarios::{from_noise, noise};
use vecadd::{Cpu, ErrorKind, Float, Gpu, Launch, StreamOps};
use vecadd_host::element::Number;
use vecadd_host::verifier::reference_dot;

#[track_caller]
fn assert_each<T: Float>(result: &[T], expected_at: impl Fn(usize) -> T) {
    let wrong = (0..result.len()).find(|&i| !result[i].is_same(expected_at(i)));
    assert_eq!(wrong, None, "{} × {}", result.len(), T::DTYPE);
}

/// Numbers of both signs and of like size, whose sums and products all round.
pub fn ordinary<T: Float>(len: usize, salt: u64, narrow: fn(f64) -> T) -> Vec<T> {
    from_noise(len, salt, |bits| narrow(bits as i64 as f64 / 3e18))
}

fn on_slices<T: Float>(backend: &impl StreamOps, a: &[T], factor: T, b: &[T]) {
    let mut out = noise::<T>(a.len(), 9);
    backend.copy_into(a, &mut out).unwrap();
    assert!(out.iter().zip(a).all(|(x, y)| x.bits() == y.bits()), "a copy changed a NaN or more");
    backend.triad_in_place(&mut out, factor, b).unwrap();
    assert_each(&out, |i| a[i] + factor * b[i]);
    backend.scale_into(factor, a, &mut out).unwrap();
    backend.scale_in_place(factor, &mut out).unwrap();
    assert_each(&out, |i| factor * (factor * a[i]));
    backend.triad_into(b, factor, a, &mut out).unwrap();
    assert_each(&out, |i| b[i] + factor * a[i]);
}

pub fn slices_of_every_size(backend: &impl StreamOps) {
    for len in [0, 1, 1003, 700_001] {
        on_slices(backend, &noise::<f32>(len + 1, 1)[1..], 0.4, &noise(len, 2));
        on_slices(backend, &ordinary(len, 1, |x| x as f32), 0.4, &ordinary(len, 2, |x| x as f32));
        on_slices(backend, &noise::<f64>(len, 1), -3e-300, &noise(len + 1, 2)[1..]);
        on_slices(backend, &ordinary(len, 1, |x| x), 0.4, &ordinary(len, 2, |x| x));
    }
}

pub fn copy_scale_and_triad_of_host_slices_equal_the_cpus(gpu: &Gpu) {
    slices_of_every_size(gpu);
}

fn on_arrays<T: Float>(gpu: &Gpu, a: &[T], factor: T, b: &[T]) {
    let (on_a, on_b) = (gpu.upload(a).unwrap(), gpu.upload(b).unwrap());
    for [from_a, from_b] in [[0, 0], [1, 3]] {
        let len = a.len() - 3;
        let (x, y) =
            (on_a.view(from_a..from_a + len).unwrap(), on_b.view(from_b..from_b + len).unwrap());
        let (a, b, mut out) =
            (&a[from_a..], &b[from_b..], gpu.upload(&noise::<T>(len, 9)).unwrap());
        gpu.copy_array_into(x, &mut out).unwrap();
        assert!(out.download().unwrap().iter().zip(a).all(|(x, y)| x.bits() == y.bits()));
        gpu.triad_arrays_in_place(&mut out, factor, y).unwrap();
        assert_each(&out.download().unwrap(), |i| a[i] + factor * b[i]);
        gpu.scale_array_into(factor, x, &mut out).unwrap();
        gpu.scale_array_in_place(factor, &mut out).unwrap();
        assert_each(&out.download().unwrap(), |i| factor * (factor * a[i]));
        gpu.triad_arrays_into(y, factor, x, &mut out).unwrap();
        assert_each(&out.download().unwrap(), |i| b[i] + factor * a[i]);
    }
}

/// A fused multiply-add would change about a quarter of the ordinary triads.
pub fn copy_scale_and_triad_of_arrays_equal_the_cpus(gpu: &Gpu) {
    for launch in
        [Launch::default(), Launch::default().hold_inputs(true), Launch::default().grid([2, 3, 1])]
    {
        let gpu = &gpu.with_launch(launch).unwrap();
        for len in [3, 4, 1006, 500_004] {
            on_arrays(gpu, &noise::<f32>(len, 1), 0.4, &noise(len, 2));
            on_arrays(gpu, &ordinary(len, 1, |x| x as f32), 0.4, &ordinary(len, 2, |x| x as f32));
            on_arrays(gpu, &noise::<f64>(len, 1), -3e-300, &noise(len, 2));
            on_arrays(gpu, &ordinary(len, 1, |x| x), 0.4, &ordinary(len, 2, |x| x));
        }
    }
}

fn dots<T: Float>(gpu: &Gpu, len: usize, narrow: fn(f64) -> T) {
    let (a, b) = (ordinary(len + 3, 1, narrow), ordinary(len + 3, 2, narrow));
    let (on_a, on_b) = (gpu.upload(&a).unwrap(), gpu.upload(&b).unwrap());
    for [in_a, in_b] in [[0, 0], [1, 3]].map(|starts| starts.map(|start| start..start + len)) {
        let (x, y) = (on_a.view(in_a.clone()).unwrap(), on_b.view(in_b.clone()).unwrap());
        let (a, b, mut out) = (&a[in_a], &b[in_b], gpu.upload(&[narrow(7.0); 3]).unwrap());
        gpu.dot_arrays_into(x, y, out.view_mut(1..2).unwrap()).unwrap();
        let (expected, out) = (reference_dot(a, b), out.download().unwrap());
        let got = [gpu.dot_arrays(x, y).unwrap(), Cpu::new().dot(a, b).unwrap(), out[1]];
        assert_eq!(got.map(Number::bits), [expected.bits(); 3], "{len} × {}", T::DTYPE);
        assert_eq!([out[0], out[2]], [narrow(7.0); 2]);
    }
}

/// The lengths lie around a pack, a warp, a tile, the CPU's chunk and, for `f64`, a tile of tiles.
pub fn a_dot_has_the_same_bits_at_any_alignment_and_on_the_cpu(gpu: &Gpu) {
    for len in
        [0, 1, 2, 5, 127, 513, 2047, 2048, 2049, 4096, 4097, 65_537, 200_001, (1 << 22) + 2049]
    {
        dots(gpu, len, |x| x as f32);
        dots(gpu, len, |x| x);
    }
    dots(&gpu.with_launch(Launch::default().grid([1; 3]).block([3, 1, 1])).unwrap(), 10_000, |x| x);
}

pub fn a_dot_keeps_signed_zeros_infinities_and_subnormals(gpu: &Gpu) {
    let tiny = f32::from_bits(1);
    for (a, expected) in [
        (&[-0.0; 3][..], -0.0),
        (&[], 0.0),
        (&[-0.0, 0.0], 0.0),
        (&[tiny; 3], f32::from_bits(3)),
        (&[f32::MAX, f32::MAX, -1.0], f32::INFINITY),
        (&[f32::INFINITY, 1.0, f32::NEG_INFINITY], f32::NAN),
        // From left to right this would be 1.
        (&[1.0, 1e8, -1e8, 1.0], 0.0),
    ] {
        let ones = vec![1.0; a.len()];
        let on_gpu = gpu.dot_arrays(&gpu.upload(a).unwrap(), &gpu.upload(&ones).unwrap()).unwrap();
        assert!(
            on_gpu.is_same(expected) && Cpu::new().dot(a, &ones).unwrap().is_same(expected),
            "{a:?}"
        );
    }
}

/// A longer dot afterwards outgrows the queue's scratch memory, which the graph still uses.
pub fn a_dot_is_captured_and_replayed(gpu: &Gpu) {
    let _context = enter_context(gpu.ordinal());
    let theirs = TheirStream::new();
    let handle = on_stream(gpu, theirs.raw());
    let (ones, mut out) =
        (gpu.upload(&vec![1.0f64; 3_000_000]).unwrap(), gpu.zeros::<f64>(1).unwrap());
    let part = ones.view(..10_000).unwrap();
    let graph = theirs.capture(|| {
        handle.dot_arrays_into(part, part, &mut out).unwrap();
        assert_eq!(handle.dot_arrays(part, part).unwrap_err().kind(), ErrorKind::Capturing);
        let of_slices = vecadd::KernelOps::reduce_rows(
            &handle,
            vecadd_kernels::dot::dot,
            [2, 1],
            (&[1f64; 2], &[1f64; 2]),
        );
        assert_eq!(of_slices.unwrap_err().kind(), ErrorKind::Capturing);
    });
    assert_eq!(handle.dot_arrays(&ones, &ones).unwrap(), 3e6);
    theirs.launch(&graph);
    theirs.synchronize();
    assert_eq!(out.download().unwrap(), [1e4]);
}

/// The second graph runs beside the first, and beside a dot that is not captured.
pub fn graphs_of_one_stream_are_replayed_at_once(gpu: &Gpu) {
    const LEN: usize = 1 << 17;
    let _context = enter_context(gpu.ordinal());
    let streams = [0; 3].map(|_| TheirStream::new());
    let handle = on_stream(gpu, streams[0].raw());
    let inputs = [1.0f64, 2.0, 3.0].map(|value| gpu.upload(&vec![value; LEN]).unwrap());
    let mut outs = [0; 3].map(|_| gpu.zeros::<f64>(8).unwrap());
    let mut queue_dots = |n: usize| {
        for place in 0..8 {
            let out = outs[n].view_mut(place..=place).unwrap();
            handle.dot_arrays_into(&inputs[n], &inputs[n], out).unwrap();
        }
    };
    let graphs = [1, 2].map(|n| streams[0].capture(|| queue_dots(n)));
    (1..).zip(&graphs).for_each(|(n, graph)| streams[n].launch(graph));
    queue_dots(0);
    // The fake driver runs one launch for each question, so the streams take turns there too.
    while streams.iter().filter(|stream| is_busy(stream.raw())).count() > 0 {}
    let dots = outs.map(|out| out.download().unwrap());
    assert_eq!(dots, [1.0, 4.0, 9.0].map(|square| [square * LEN as f64; 8]));
}

pub fn stream_operations_refuse_unequal_lengths(gpu: &Gpu) {
    let (mut three, two) = (gpu.upload(&[1.0f32; 3]).unwrap(), gpu.upload(&[1.0f32; 2]).unwrap());
    for error in [
        gpu.copy_array_into(&two, &mut three).err(),
        gpu.triad_arrays_in_place(&mut three, 2.0, &two).err(),
        gpu.dot_arrays(&two, &three).err(),
        gpu.dot_arrays_into(&two, &two, &mut three).err(),
        gpu.scale_into(2.0, &[1.0], &mut [0.0; 2]).err(),
        Cpu::new().dot(&[1.0], &[]).err(),
    ] {
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::LengthMismatch));
    }
    assert_eq!(three.download().unwrap(), [1.0; 3]);
}
