//! Any declared function of one to three inputs gets the kernels, the CPU path and the verifier.

use vecadd::Source::{Array, Output};
use vecadd::{
    Adder, Cpu, Element, ErrorKind, KernelOps, Launch, bf16, f16, verify_map, verify_map_within,
};
use vecadd_device::elementwise;
use vecadd_host::verifier::compare;
use vecadd_host::work::Simulator;

elementwise! {
    fn rotate(x: u8; bits: u32) -> u8 {
        x.rotate_left(bits)
    }
    types: [u8],
}

elementwise! {
    fn blend(from: f32, to: f32, share: f32; low: f32, high: f32) -> f32 {
        if share < low { from } else { (from + (to - from) * share).min(high) }
    }
    types: [f32, f16],
}

const LENGTHS: [usize; 5] = [0, 1, 131, 4099, 300_001];

fn wave<T: Element>(len: usize, salt: usize, convert: fn(f32) -> T) -> Vec<T> {
    (0..len).map(|i| convert(((i * 37 + salt * 11) % 1013) as f32 / 509.0 - 0.7)).collect()
}

fn check_one_input(engine: &impl Adder, len: usize) {
    let bytes = wave(len + 3, 0, |x| (x * 100.0 + 70.0) as u8);
    for x in [&bytes[..len], &bytes[3..]] {
        let mut out = vec![0; len];
        engine.map_in_place(rotate, [Array(x)], (3,), &mut out).unwrap();
        assert_eq!(compare(&out, |i| x[i].rotate_left(3)).count, 0);
        engine.map_in_place(rotate, [Output], (5,), &mut out).unwrap();
        assert!(out == x);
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
            $engine
                .map_in_place(blend, [Array(from), Output, Array(share)], (0.1, 0.9), &mut out)
                .unwrap();
            assert_eq!(compare(&out, expected).first, []);
            assert_eq!(verify_map(blend, [from, to, share], (0.1, 0.9), &out).unwrap().count, 0);
        }
    };
}

fn check_all(engine: &impl Adder) {
    for len in LENGTHS {
        check_one_input(engine, len);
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
    check_all(&Simulator::new(Launch::default()).unwrap());
    check_all(&Simulator::new(Launch::default().grid([3, 2, 1]).block([5, 1, 2])).unwrap());
}

#[test]
fn the_cpu_path_applies_it_at_any_alignment_and_in_place() {
    check_all(&Cpu::new());
}

#[test]
fn the_verifier_names_a_wrong_element_and_refuses_a_short_input() {
    let found = verify_map(rotate, [&[1u8, 2, 3]], (1,), &[2, 5, 6]).unwrap();
    let wrong = found.first[0];
    assert_eq!((found.count, wrong.index, wrong.expected, wrong.got), (1, 1, 4, 5));
    assert_eq!(
        verify_map(rotate, [&[1u8]], (1,), &[2, 4]).unwrap_err().kind(),
        ErrorKind::LengthMismatch
    );
}

#[test]
fn a_declaration_lists_its_entries() {
    let names = rotate::ENTRIES.iter().chain(blend::ENTRIES).map(|entry| entry.name.to_string());
    assert_eq!(
        names.take(5).collect::<Vec<_>>().join(" "),
        "tuned_u8_rotate paired_u8_rotate general_u8_rotate tuned_f32_blend paired_f32_blend"
    );
}

elementwise! {
    fn quotient(x: i32, y: i32) -> i32 {
        x / y
    }
}

elementwise! {
    fn same<T: Copy>(x: T) -> T {
        x
    }
    types: all,
}

#[test]
fn a_panic_is_an_error_on_one_thread_on_many_and_in_the_verifier() {
    for len in [3, 1_000_000] {
        let (x, mut y) = (vec![6; len], vec![3; len]);
        y[len - 2] = 0;
        let simulator = Simulator::new(Launch::default()).unwrap();
        for error in [
            Cpu::new().map(quotient, [&x, &y], ()).unwrap_err(),
            simulator.map(quotient, [&x, &y], ()).unwrap_err(),
            verify_map(quotient, [&x, &y], (), &x).unwrap_err(),
        ] {
            assert_eq!(error.kind(), ErrorKind::KernelFault);
            assert!(error.to_string().contains("divide by zero"), "{error}");
        }
        assert!(Cpu::new().map(quotient, [&x, &x], ()).unwrap() == vec![1; len]);
    }
}

#[test]
fn a_tolerance_counts_the_steps_between_two_values_of_the_type() {
    macro_rules! steps {
        ($expected:expr, $got:expr) => {{
            let steps = verify_map(same, [&[$expected]], (), &[$got]).unwrap().largest_ulps;
            let passes =
                |ulps| verify_map_within(ulps, same, [&[$expected]], (), &[$got]).unwrap().passed();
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
    assert_eq!(steps!(-1i8, 1i8), 2);
    assert_eq!(steps!(127u8, 129u8), 2);
    assert_eq!(steps!(i64::MIN, i64::MAX), u64::MAX);
}

#[test]
fn differences_read_as_a_sentence() {
    let found = verify_map_within(1, same, [&[1u8, 2, 3, 4]], (), &[2, 5, 3, 9]).unwrap();
    assert_eq!(
        found.to_string(),
        "element 1 is 5, not 2; 2 wrong in all, by at most 5 in the last place"
    );
}
