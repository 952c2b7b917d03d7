//! Any transform gets the kernels, the CPU path and the verifier.

use vecadd::{
    Adder, Cpu, Element, ErrorKind, KernelOps, Launch, bf16, f16, verify_transform,
    verify_transform_within,
};
use vecadd_device::{reduce, transform};
use vecadd_host::cpu::Simulator;
use vecadd_host::element::Number;

#[transform]
fn rotate(x: u8, #[scalar] bits: u32) -> u8 {
    x.rotate_left(bits)
}

#[transform(types = [f32, f16 as f32])]
fn blend(from: f32, to: &mut f32, share: f32, #[scalar] low: f32, #[scalar] high: f32) -> f32 {
    *to = if share < low { from } else { (from + (*to - from) * share).min(high) };
    share - from
}

/// Its outputs have three sizes, and so cannot all be aligned at once.
#[transform]
fn spread(#[index] i: usize, wide: &mut u64, point: [u16; 3]) -> (u8, [u16; 3]) {
    *wide += i as u64;
    (point[0] as u8, [point[2], point[1], i as u16])
}

const LENGTHS: [usize; 5] = [0, 1, 131, 4099, 300_001];

fn wave<T: Element>(len: usize, salt: usize, convert: fn(f32) -> T) -> Vec<T> {
    (0..len).map(|i| convert(((i * 37 + salt * 11) % 1013) as f32 / 509.0 - 0.7)).collect()
}

#[track_caller]
fn assert_each<T: Element>(result: &[T], expected_at: impl Fn(usize) -> T) {
    assert_eq!((0..result.len()).find(|&i| !result[i].is_same(expected_at(i))), None);
}

fn check_one_input(engine: &impl Adder, len: usize) {
    let bytes = wave(len + 3, 0, |x| (x * 100.0 + 70.0) as u8);
    for x in [&bytes[..len], &bytes[3..]] {
        let out = engine.transform(rotate, (x, 3)).unwrap();
        assert_each(&out, |i| x[i].rotate_left(3));
    }
}

macro_rules! check_three_inputs {
    ($engine:expr, $len:expr, $narrow:expr, $widen:expr) => {
        let [from, to, share] = [1, 2, 3].map(|salt| wave($len + 2, salt, $narrow));
        for (from, to, share) in [
            (&from[..$len], &to[..$len], &share[..$len]),
            (&from[1..=$len], &to[..$len], &share[2..]),
        ] {
            let expected = |i: usize| {
                let [from, to, share] = [from[i], to[i], share[i]].map($widen);
                $narrow(if share < 0.1 { from } else { (from + (to - from) * share).min(0.9) })
            };
            let mut out = to.to_vec();
            let gaps = $engine.transform(blend, (from, &mut out, share, 0.1, 0.9)).unwrap();
            assert_each(&out, expected);
            assert_each(&gaps, |i| $narrow($widen(share[i]) - $widen(from[i])));
            assert_eq!(
                verify_transform(blend, (from, to, share, 0.1, 0.9), (&out, &gaps)).unwrap().count,
                0
            );
        }
    };
}

fn check_mixed_outputs(engine: &impl Adder, len: usize) {
    let points = Vec::from_iter((0..len + 9).map(|i| [i as u16, 7, (i / 3) as u16]));
    for [a, b, c, d] in [[0; 4], [1; 4], [1, 0, 3, 2], [0, 5, 0, 0]] {
        let (mut wide, mut low, mut turned) =
            (vec![5; len + 9], vec![9; len + 9], vec![[9; 3]; len + 9]);
        let outputs = (&mut low[c..c + len], &mut turned[d..d + len]);
        engine
            .transform_into(spread, (&mut wide[a..a + len], &points[b..b + len]), outputs)
            .unwrap();
        for (i, point) in points[b..b + len].iter().enumerate() {
            assert_eq!(
                (wide[a + i], low[c + i], turned[d + i]),
                (5 + i as u64, point[0] as u8, [point[2], 7, i as u16])
            );
        }
        assert!(
            wide.drain(..a).all(|it| it == 5)
                && low.drain(..c).all(|it| it == 9)
                && turned.drain(..d).all(|it| it == [9; 3])
        );
        assert_eq!((wide[len], low[len], turned[len]), (5, 9, [9; 3]));
    }
}

fn check_all(engine: &impl Adder) {
    for len in LENGTHS {
        check_one_input(engine, len);
        check_mixed_outputs(engine, len);
        check_three_inputs!(
            engine,
            len,
            std::convert::identity::<f32>,
            std::convert::identity::<f32>
        );
        check_three_inputs!(engine, len, f16::from_f32, f16::to_f32);
    }
}

#[test]
fn the_kernels_apply_it_at_any_alignment_and_in_place() {
    for launch in [Launch::default(), Launch::default().grid([3, 2, 1]).block([5, 1, 2])] {
        let simulator = Simulator::new(launch).unwrap();
        check_all(
            &simulator.knowing(rotate::ENTRIES).knowing(blend::ENTRIES).knowing(spread::ENTRIES),
        );
    }
}

#[test]
fn the_cpu_path_applies_it_at_any_alignment_and_in_place() {
    check_all(&Cpu::new());
}

#[test]
fn the_verifier_names_a_wrong_element_and_refuses_a_short_input() {
    let found = verify_transform(rotate, (&[1, 2, 3], 1), &[2, 5, 6]).unwrap();
    let wrong = found.first[0];
    assert_eq!((found.count, wrong.index, wrong.expected, wrong.got), (1, 1, 4, 5));
    assert_eq!(
        verify_transform(rotate, (&[1], 1), &[2, 4]).unwrap_err().kind(),
        ErrorKind::LengthMismatch
    );
}

#[test]
fn a_declaration_lists_its_entries() {
    let names = rotate::ENTRIES.iter().chain(blend::ENTRIES).map(|entry| entry.name.to_string());
    assert_eq!(
        names.take(5).collect::<Vec<_>>().join(" "),
        "tuned_rotate paired_rotate general_rotate spread_rotate tuned_f32_blend"
    );
}

#[transform]
fn quotient(x: i32, y: i32) -> i32 {
    x / y
}

#[transform(types = [f16, bf16, f32, f64, i8])]
fn same<T>(x: T) -> T {
    x
}

#[transform]
fn sum_of_row(#[index] row: usize, matrix: &[u32], #[scalar] columns: usize) -> u32 {
    matrix[row * columns..][..columns].iter().sum()
}

#[test]
fn outputs_set_the_length_where_all_arrays_are_whole_and_a_panic_without_them_says_so() {
    let (cpu, matrix, mut sums) = (Cpu::new(), [1, 2, 3, 4, 5, 6], [0; 2]);
    cpu.transform_into(sum_of_row, (&matrix, 3), &mut sums).unwrap();
    assert_eq!(sums, [6, 15]);
    for error in [
        cpu.transform(sum_of_row, (&matrix, 3)).unwrap_err(),
        cpu.transform_arrays(sum_of_row, (&cpu.upload(&matrix).unwrap(), 3)).unwrap_err(),
    ] {
        let said = error.to_string();
        assert!(
            said.contains("each of the 6 elements of `matrix`") && said.contains("`_into`"),
            "{said}"
        );
    }
}

#[test]
fn a_panic_is_an_error_on_one_thread_on_many_and_in_the_verifier() {
    for len in [3, 1_000_000] {
        let (x, mut y) = (vec![6; len], vec![3; len]);
        y[len - 2] = 0;
        let simulator = Simulator::new(Launch::default()).unwrap().knowing(quotient::ENTRIES);
        for error in [
            Cpu::new().transform(quotient, (&x, &y)).unwrap_err(),
            simulator.transform(quotient, (&x, &y)).unwrap_err(),
            verify_transform(quotient, (&x, &y), &x).unwrap_err(),
        ] {
            assert_eq!(error.kind(), ErrorKind::KernelFault);
            assert!(error.to_string().contains("divide by zero"), "{error}");
        }
        assert!(Cpu::new().transform(quotient, (&x, &x)).unwrap() == vec![1; len]);
    }
}

#[test]
fn a_tolerance_counts_the_steps_between_two_values_of_the_type() {
    macro_rules! steps {
        ($expected:expr, $got:expr) => {{
            let steps = verify_transform(same, &[$expected], &[$got]).unwrap().largest_ulps;
            let passes =
                |ulps| verify_transform_within(ulps, same, &[$expected], &[$got]).unwrap().passed();
            let enough = u32::try_from(steps).unwrap_or(u32::MAX);
            assert_eq!(
                (passes(enough), steps > 0 && passes(enough - 1)),
                (steps <= enough.into(), false)
            );
            steps
        }};
    }
    assert_eq!(steps!(1f32, 1f32.next_down().next_down()), 2);
    assert_eq!(steps!(-1f64, (-1f64).next_up()), 1);
    assert_eq!(steps!(0f32, -0f32), 1);
    assert_eq!(steps!(f32::from_bits(2), -f32::from_bits(1)), 4);
    assert_eq!(steps!(f64::MAX, f64::INFINITY), 1);
    assert_eq!(steps!(f16::ONE, f16::ONE + f16::EPSILON), 1);
    assert_eq!(steps!(bf16::ONE, bf16::from_f32(2.0)), 128);
    assert_eq!(steps!(f32::NAN, -f32::NAN), 0);
    assert_eq!(steps!(f32::INFINITY, f32::NAN), u64::MAX);
    assert_eq!(steps!(1i8, 2i8), u64::MAX);
}

#[test]
fn differences_read_as_a_sentence() {
    let found = verify_transform_within(
        1,
        same,
        &[f16::from_bits(1), f16::ONE],
        &[f16::ZERO, f16::from_f32(2.0)],
    )
    .unwrap();
    assert_eq!(
        found.to_string(),
        "element 1 is 2.0, not 1.0; 1 wrong in all, by at most 1024 in the last place"
    );
}

type Wide = [u64; 31];

#[reduce(|a, b| (a.0, b.1, a.2, b.3))]
fn ends(#[range] i: usize) -> (Wide, Wide, Wide, Wide) {
    [[i as u64; 31]; 4].into()
}

#[test]
fn the_largest_value_fits_a_threads_stack() {
    let as_windows_main_thread = std::thread::Builder::new().stack_size(1 << 20);
    let reducing = as_windows_main_thread.spawn(|| Cpu::new().reduce(ends, 5..140_000));
    let (first, last, ..) = reducing.unwrap().join().unwrap().unwrap().unwrap();
    assert_eq!((first, last), ([5; 31], [139_999; 31]));
}
