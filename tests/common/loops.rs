//! `repeat` gives what the plain loop gives, whatever its body does. The CPU runs the plain loop.

use crate::guide::with_guide;
use std::panic::{AssertUnwindSafe, catch_unwind};
use vecadd::{Backend, Cpu, DeviceArray, ErrorKind, Gpu, Kernel, Launch, Result};
use vecadd_kernels::guide::{reduce::sum, stencil::diffuse};

pub const TURNS: usize = 300;

pub struct State {
    pub backend: Backend,
    pub a: DeviceArray<f32>,
    pub b: DeviceArray<f32>,
    pub seen: Vec<f32>,
}

pub type Body = fn(&mut State, usize) -> Result<()>;

fn add(State { backend, a, b, .. }: &mut State) -> Result<()> {
    backend.add_arrays_in_place(a, &*b)
}

/// Each has whether most of its launches can go in graphs.
pub const BODIES: [(&str, bool, Body); 13] = [
    ("the same", true, |state, _| add(state)),
    ("a scalar that changes", false, |it, turn| {
        it.backend.triad_arrays_in_place(&mut it.a, turn as f32, &it.b)
    }),
    ("a scalar that changes once", true, |it, turn| {
        it.backend.triad_arrays_in_place(&mut it.a, (turn / 201) as f32 + 0.5, &it.b)
    }),
    ("a zero that changes its sign", true, |it, turn| {
        it.backend.scale_array_into(if turn < TURNS - 1 { 0.0 } else { -0.0 }, &it.b, &mut it.a)
    }),
    ("a swap", true, |it, _| {
        std::mem::swap(&mut it.a, &mut it.b);
        it.backend.transform_arrays_into(diffuse, (&it.b, 0.25), &mut it.a)
    }),
    ("new arrays", true, |it, _| {
        let half = it.backend.scale_array(0.5, &it.b)?;
        it.backend.triad_arrays(&half, 0.99, &it.a).map(|next| it.a = next)
    }),
    ("a queued reduction", true, |it, _| {
        it.backend.reduce_arrays_into(sum, &it.b, it.a.view_mut(..1)?)?;
        it.backend.triad_arrays_in_place(&mut it.b, 1e-3, &it.a)
    }),
    ("a wait for each value", false, |it, _| {
        add(it).and_then(|()| it.backend.dot_arrays(&it.a, &it.b)).map(|dot| it.seen.push(dot))
    }),
    ("a rare wait", true, |it, turn| {
        add(it)?;
        if turn % 107 == 106 {
            it.backend.dot_arrays(&it.a, &it.b).map(|dot| it.seen.push(dot))
        } else {
            Ok(())
        }
    }),
    ("a rare download", true, |it, turn| {
        add(it)?;
        if turn % 107 == 106 { it.a.download().map(|all| it.seen.extend(all)) } else { Ok(()) }
    }),
    ("a rare upload and fill", true, |it, turn| match turn {
        101 => it.b.view_mut(..2)?.upload_from(&[7.0, 8.0]),
        202 => it.backend.fill_array(&mut it.b, 1.5),
        _ => add(it),
    }),
    ("a loop within", true, |it, turn| {
        if turn % 50 == 0 { it.backend.clone().repeat(45, |_| add(it)) } else { add(it) }
    }),
    ("a failure", true, |it, turn| if turn == 203 { it.a.view(..9999).map(drop) } else { add(it) }),
];

fn start(backend: Backend) -> State {
    let [a, b] = [3, 5].map(|step| {
        backend.upload(&Vec::from_iter((0..1001).map(|i| (i * step % 17) as f32))).unwrap()
    });
    State { backend, a, b, seen: Vec::new() }
}

/// How the loop ended, and the bits of all that it left.
pub fn outcome(backend: Backend, body: Body) -> (Option<ErrorKind>, Vec<u32>) {
    let mut state = start(backend.clone());
    let error =
        backend.repeat(TURNS, |turn| body(&mut state, turn)).err().map(|error| error.kind());
    let all = [state.a.download().unwrap(), state.b.download().unwrap(), state.seen].concat();
    (error, all.into_iter().map(f32::to_bits).collect())
}

pub fn a_loop_gives_the_plain_loops_results(gpu: &Gpu) {
    let gpu = with_guide(gpu);
    for (name, _, body) in BODIES {
        assert!(
            outcome(Backend::Gpu(gpu.clone()), body) == outcome(Backend::Cpu(Cpu::new()), body),
            "{name}"
        );
    }
}

pub fn other_queues_and_threads_see_all_that_a_loop_has_queued(gpu: &Gpu) {
    let (other, simple) = (
        gpu.with_queue(&gpu.new_queue().unwrap()).unwrap(),
        gpu.with_launch(Launch::new(Kernel::Simple)).unwrap(),
    );
    let (mut count, one) = (gpu.zeros::<u32>(1).unwrap(), gpu.upload(&[1]).unwrap());
    let body = |turn: usize| {
        [gpu, &simple][turn % 2].add_arrays_in_place(&mut count, &one)?;
        let seen = match turn {
            100 => other.clone_array(&count)?.download()?,
            200 => std::thread::scope(|scope| scope.spawn(|| count.download()).join().unwrap())?,
            290 => std::panic::resume_unwind(Box::new(())),
            _ => return Ok(()),
        };
        assert_eq!(seen, [turn as u32 + 1]);
        Ok::<(), vecadd::Error>(())
    };
    assert!(catch_unwind(AssertUnwindSafe(|| gpu.repeat(TURNS, body))).is_err());
    assert_eq!(count.download().unwrap(), [291]);
}
