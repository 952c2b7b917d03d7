//! The kernels' own functions, stepped over the grid on the CPU.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vecadd::{Adder, Element, Kernel, Launch, bf16, f16, verify};
use vecadd_device::cpu::Entry;
use vecadd_device::tile::{General, Path, Plan};
use vecadd_device::{Arguments, Declaration, Geometry, Input, Output, Scalar, Thread};
use vecadd_host::cpu::Simulator;
use vecadd_host::element::{Dtype, Number};
use vecadd_host::with_dtype;
use vecadd_kernels::{add::add, matrix::matrix, simple::simple};

const GUARD: usize = 40;

#[derive(Clone, Copy, Debug)]
struct Case {
    kernel: Kernel,
    len: usize,
    offsets: [usize; 3],
    grid: [u32; 3],
    block: [u32; 3],
    in_place: bool,
}

fn cases() -> impl Strategy<Value = Case> {
    let kernel_and_len = prop_oneof![
        (Just(Kernel::Simple), 0..600usize),
        (Just(Kernel::Tuned), 0..1500usize),
        (1..40usize, 0..40usize)
            .prop_map(|(columns, rows)| (Kernel::Matrix { columns }, rows * columns)),
    ];
    let offsets =
        prop_oneof![(0..130usize).prop_map(|offset| [offset; 3]), [0..20usize, 0..20, 0..20]];
    (kernel_and_len, offsets, [1..9u32, 1..4, 1..3], [1..40u32, 1..5, 1..4], any::<bool>())
        .prop_map(|((kernel, len), offsets, grid, block, in_place)| Case {
            kernel,
            len,
            offsets,
            grid,
            block,
            in_place,
        })
}

/// Any bits at all, so NaNs, infinities and subnormals among them.
fn noise<T: Element>(len: usize, salt: u64) -> Vec<T> {
    let bits = |i: u64| (i + salt).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
    (0..len as u64).map(|i| T::from_low_bits(bits(i))).collect()
}

/// Steps every thread, the idle ones too.
fn step_all<T: Element + Scalar>(case: Case, a: Option<&[T]>, b: &[T], out: &mut [T]) {
    let Case { len, grid, block, .. } = case;
    let out = out.as_mut_ptr();
    let (a, b) = (a.map_or(out.cast_const(), <[T]>::as_ptr), b.as_ptr());
    let geometry = Geometry::new(grid, block);
    // SAFETY: the slices hold `len` elements, and the plan is theirs.
    unsafe {
        let (a, b, out) = (Input::new(a, len), Input::new(b, len), Output::new(out, len));
        match case.kernel {
            Kernel::Simple => run::<simple, _>(geometry, (a, b, out)),
            Kernel::Matrix { columns } => {
                run::<matrix, _>(geometry, (a, b, out, len / columns, columns))
            }
            _ => run::<General<add>, T>(
                geometry,
                ((a, b), (out,), Plan::new::<add, T>((a, b), (out,), 0, len)),
            ),
        }
    }
}

unsafe fn run<K: Declaration<T>, T>(geometry: Geometry, arguments: K::Arguments) {
    let mut copies = Vec::new();
    arguments.for_each(&mut |it| {
        // SAFETY: an argument's bytes can be read during its visit.
        copies.push(unsafe { std::slice::from_raw_parts(it.value, it.size) }.to_vec())
    });
    let list = Vec::from_iter(copies.iter().map(Vec::as_ptr));
    // SAFETY: these are the kernel's arguments, and the caller guarantees its conditions.
    unsafe { Entry::of::<K, T>().run_on_cpu(geometry, geometry.grid, list.as_ptr()) }.unwrap();
}

fn simulate_with<T: Element>(launch: Launch, a: Option<&[T]>, b: &[T], out: &mut [T]) {
    let simulator = Simulator::new(launch).unwrap();
    match a {
        Some(a) => simulator.add_into(a, b, out).unwrap(),
        None => simulator.add_in_place(out, b).unwrap(),
    }
}

fn simulate<T: Element>(case: Case, a: Option<&[T]>, b: &[T], out: &mut [T]) {
    simulate_with(Launch::new(case.kernel).grid(case.grid).block(case.block), a, b, out);
}

/// With no grid given, aligned arrays take the tuned kernel.
fn simulate_by_default<T: Element>(case: Case, a: Option<&[T]>, b: &[T], out: &mut [T]) {
    simulate_with(Launch::new(case.kernel), a, b, out);
}

type Runner<T> = fn(Case, Option<&[T]>, &[T], &mut [T]);

fn check<T: Element>(case: Case, run: Runner<T>) {
    let [a_range, b_range, out_range] =
        case.offsets.map(|offset| GUARD + offset..GUARD + offset + case.len);
    let [a, b, before] = [1, 50_000, 900_000].map(|salt| noise::<T>(case.len + 300, salt));
    let mut out = before.clone();
    let first = if case.in_place { &before[out_range.clone()] } else { &a[a_range] };
    run(case, (!case.in_place).then_some(first), &b[b_range.clone()], &mut out[out_range.clone()]);

    let found = verify(first, &b[b_range], &out[out_range.clone()]).unwrap();
    assert!(found.passed(), "{}: {found:?}", T::DTYPE);
    for i in (0..out.len()).filter(|i| !out_range.contains(i)) {
        assert_eq!(out[i].bits(), before[i].bits(), "{} wrote outside its output", T::DTYPE);
    }
}

fn check_plan<T: Scalar>(starts: [usize; 3], len: usize) {
    let size = size_of::<T>();
    let [a, b, out] = starts.map(|start| 4096 + start * size);
    // SAFETY: no kernel is given these.
    let (inputs, output) =
        unsafe { ((Input::new(a as _, len), Input::new(b as _, len)), Output::new(out as _, len)) };
    let plan = Plan::new::<add, T>(inputs, (output,), 0, len);
    assert!(plan.head <= len && plan.rows * 16 / size + plan.edges == len);
    if plan.rows > 0 {
        assert!((out + plan.head * size).is_multiple_of(128) && plan.path != Path::Scattered);
        for start in [a, b, out] {
            let first = start + plan.head * size;
            assert!(first / 16 * 16 >= start);
            assert!((first + plan.rows * 16).next_multiple_of(16) <= start + len * size);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn every_kernel_is_right_for_any_length_offset_grid_and_block(case in cases()) {
        for dtype in Dtype::ALL {
            with_dtype!(dtype, T => check::<T>(case, step_all));
        }
    }

    #[test]
    fn the_default_launch_is_right_for_any_length_and_offset(case in cases()) {
        for dtype in Dtype::ALL {
            with_dtype!(dtype, T => check::<T>(case, simulate_by_default));
        }
    }

    #[test]
    fn the_simulator_skips_only_idle_blocks(case in cases(), huge in any::<[bool; 3]>()) {
        let grid = [0, 1, 2].map(|axis| if huge[axis] { 65_535 } else { case.grid[axis] });
        check::<u16>(Case { grid, ..case }, simulate);
    }

    #[test]
    fn a_plan_reads_only_aligned_packs_inside_its_arrays(
        starts in [0..300usize, 0..300, 0..300], len in 0..400usize, size in 0..4usize,
    ) {
        [check_plan::<u8>, check_plan::<u16>, check_plan::<u32>, check_plan::<u64>][size](starts, len);
    }
}

#[test]
fn every_half_float_meets_a_spread_of_others() {
    fn check<T: Element>() {
        let all: Vec<T> = (0..1 << 16).map(T::from_low_bits).collect();
        let mut sums = all.clone();
        for other in (0..1 << 16)
            .step_by(251)
            .chain([1, 0x3ff, 0x400, 0x7bff, 0x7c00, 0x7f7f, 0x7f80, 0x8000])
        {
            let others = vec![T::from_low_bits(other); all.len()];
            Simulator::new(Launch::default()).unwrap().add_into(&all, &others, &mut sums).unwrap();
            assert_eq!(verify(&all, &others, &sums).unwrap().first, []);
        }
    }
    check::<f16>();
    check::<bf16>();
}

#[test]
fn the_last_thread_of_the_largest_launches_has_the_last_index() {
    for (grid, block) in
        [([i32::MAX as u32, 65_535, 65_535], [1, 1, 1]), ([1 << 20, 65_535, 65_535], [4, 4, 64])]
    {
        let last = |sizes: [u32; 3]| sizes.map(|size| size - 1).into();
        let thread = Thread::at(Geometry::new(grid, block), last(grid), last(block));
        let count: usize = grid.iter().chain(&block).map(|&size| size as usize).product();
        assert_eq!((thread.index(), thread.count()), (count - 1, count));
        assert_eq!(thread.row_count() * thread.column_count(), count);
        assert_eq!(thread.row() * thread.column_count() + thread.column(), count - 1);
    }
}

#[test]
fn any_f32_is_narrowed_to_bf16_as_the_half_crate_does_it() {
    // Every tie, and its neighbours on both sides.
    let ties = (0..1u32 << 20).flat_map(|high| [0, 1, 0xfff].map(|low| high << 12 | low));
    for value in (0..=u32::MAX).step_by(1021).chain(ties).map(f32::from_bits) {
        assert!(bf16::narrow(value).is_same(bf16::from_f32(value)), "{value:e}");
    }
}
