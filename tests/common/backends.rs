//! One program gives the same results and the same errors on any GPU as on the CPU.

use crate::guide::with_guide;
use crate::scenarios::noise;
use std::fmt::Debug;
use vecadd::bounds::{InArrays, IntoArguments, Reduction, Results, Transform};
use vecadd::{Backend, Cpu, ErrorKind, Geometry, Gpu, Plain, Result};
use vecadd_kernels::guide::conjugate_gradients::turn;
use vecadd_kernels::guide::histogram::{BINS, histogram};
use vecadd_kernels::guide::reduce::{Peak, argmax};
use vecadd_kernels::guide::stencil::diffuse;

fn on_both<R: PartialEq + Debug>(gpu: &Gpu, program: impl Fn(&Backend) -> Result<R>) -> R {
    let on_cpu = program(&Backend::Cpu(Cpu::new())).unwrap();
    assert_eq!(program(&Backend::Gpu(with_guide(gpu))).unwrap(), on_cpu);
    on_cpu
}

/// A user's generic functions, which must be able to name each bound.
fn timed<'a, F: Transform<T, Returned: Results>, T>(
    backend: &'a Backend,
    function: F,
    arguments: impl IntoArguments<F::Arguments, InArrays<'a>>,
) -> Result<<F::Returned as Results>::Arrays> {
    let mut arrays = None;
    backend
        .time(|| backend.transform_arrays(function, arguments).map(|made| arrays = Some(made)))?;
    Ok(arrays.expect("the closure has run"))
}

fn kept<'a, F: Reduction<T>, T>(
    backend: &'a Backend,
    function: F,
    arguments: impl IntoArguments<F::Arguments, InArrays<'a>>,
    out: impl IntoArguments<F::Returned, InArrays<'a>>,
) -> Result<()> {
    backend.reduce_arrays_into(function, arguments, out)
}

pub fn every_call_on_arrays_gives_the_cpus_bits(gpu: &Gpu) {
    let (values, dots, peak, counts) = on_both(gpu, |backend| {
        let a = backend.upload(&Vec::from_iter(
            noise::<i16>(5003, 1).into_iter().map(|it| f64::from(it) / 7.0),
        ))?;
        let mut b = backend
            .add_arrays(&a, &backend.triad_arrays(&a, 0.1, &backend.scale_array(0.3, &a)?)?)?;
        let (mut c, mut dot) = (backend.zeros(a.len())?, backend.upload(&[9.0, 9.0])?);
        backend.add_arrays_into(a.view(1..)?, b.view(..5002)?, c.view_mut(1..)?)?;
        backend.add_arrays_in_place(&mut b, &c)?;
        backend.triad_arrays_into(&a, 0.7, &b, &mut c)?;
        backend.triad_arrays_in_place(&mut b, -0.1, &c)?;
        backend.scale_array_into(1.1, b.view(3..)?, c.view_mut(..5000)?)?;
        backend.scale_array_in_place(0.9, &mut c)?;
        let (mut front, back) = c.view_mut(..5002)?.split_at(2501)?;
        backend
            .transform_arrays(turn, (b.view_mut(9..2510)?, &mut front, back.as_view(), 0.2, 0.5))?;
        backend.copy_array_into(front.as_view(), b.view_mut(..2501)?)?;
        backend.dot_arrays_into(&b, &c, dot.view_mut(..1)?)?;
        backend.dot_arrays_into(b.view(..0)?, c.view(..0)?, dot.view_mut(1..)?)?;
        assert_eq!(dot.download()?, [backend.dot_arrays(&b, &c)?, 0.0]);

        let (mut peak, mut counts) = (backend.zeros(1)?, backend.zeros(BINS)?);
        let mut rod = timed(backend, diffuse, (&backend.upload(&[1.0, 9.0, 9.0, 1.0])?, 0.25))?;
        backend.transform_arrays_into(
            diffuse,
            (&backend.upload(&[1.0, 7.0])?, 0.5),
            rod.view_mut(..1)?,
        )?;
        kept(backend, argmax, &rod, &mut peak)?;
        let words = backend.upload(&[0x0101_0102u32; 10])?;
        // SAFETY: a block has a thread for each bin.
        unsafe {
            backend.launch_on_arrays(
                histogram,
                Geometry::line(1, BINS as u32),
                (&words, &mut counts),
            )?
        };
        backend.synchronize()?;
        Ok((c.download()?, dot.download()?, peak.download()?, counts.view(..3)?.download()?))
    });
    assert!(values.iter().chain(&dots[..1]).all(|value| value.is_normal()));
    assert_eq!((peak, counts), (vec![Peak { index: 1, value: 7.0 }], vec![0, 30, 10]));
}

pub fn an_array_of_any_type_is_filled_and_cloned(gpu: &Gpu) {
    fn check<T: Plain + PartialEq + Debug>(gpu: &Gpu, before: T, value: T) {
        for len in [0, 1, 2, 1000, 70_001] {
            let (cloned, filled) = on_both(gpu, |backend| {
                let mut array = backend.upload(&vec![before; len + 3])?;
                let clone = backend.clone_array(array.view(2..)?)?;
                backend.fill_array(array.view_mut(1..=len)?, value)?;
                Ok((clone.download()?, backend.clone_array(&array)?.download()?))
            });
            assert!(cloned == vec![before; len + 1]);
            assert!(filled == [vec![before], vec![value; len], vec![before; 2]].concat());
        }
    }
    check(gpu, false, true);
    check(gpu, 5i16, -1);
    check(gpu, 0.0f64, 0.1);
    check(gpu, [1u8; 3], [7, 7, 9]);
    check(gpu, Peak { index: 1, value: 2.0 }, Peak { index: 0x0304, value: -5.0 });
}

pub fn mistakes_give_the_cpus_errors(gpu: &Gpu) {
    let errors = on_both(gpu, |backend| {
        let (mut two, three) = (backend.upload(&[1.0f64, 2.0])?, backend.zeros(3)?);
        let errors = [
            backend.add_arrays(&two, &three).err(),
            backend.add_arrays_in_place(&mut two, &three).err(),
            backend.triad_arrays(&two, 1.0, &three).err(),
            backend
                .transform_arrays(turn, (&mut two, &mut backend.zeros(2)?, &three, 1.0, 1.0))
                .err(),
            backend.dot_arrays_into(&three, &three, &mut two).err(),
            two.upload_from(&[0.0]).err(),
            two.view(1..3).err(),
            backend.zeros::<u64>(usize::MAX / 4).err(),
        ];
        assert_eq!(two.download()?, [1.0, 2.0]);
        Ok(errors.map(|error| error.unwrap().to_string()))
    });
    assert_eq!(errors[..3], ["the lengths differ: a has 2, b has 3"; 3]);
}

pub fn an_array_stays_with_its_back_end(gpu: &Gpu) {
    let cpu = Cpu::new();
    let (on_cpu, mut on_gpu) = (cpu.upload(&[1.0f32]).unwrap(), gpu.upload(&[2.0f32]).unwrap());
    for error in [
        gpu.add_arrays(&on_gpu, &on_cpu).err(),
        gpu.clone_array(&on_cpu).err(),
        gpu.dot_arrays(&on_cpu, &on_cpu).err(),
        cpu.add_arrays(&on_cpu, &on_gpu).err(),
        cpu.clone_array(&on_gpu).err(),
        cpu.fill_array(&mut on_gpu, 0.0).err(),
    ] {
        let error = error.unwrap();
        assert!(
            error.kind() == ErrorKind::WrongGpu && error.to_string().contains("the CPU"),
            "{error}"
        );
    }
}
