//! Any declared function of one to three inputs gets the kernels, the CPU path and the verifier.

use vecadd::{Adder, Cpu, Element, ErrorKind, Launch, f16};
use vecadd_device::elementwise;
use vecadd_host::internal::Source::{Array, Output};
use vecadd_host::internal::{Simulator, compare, map_slices, verify_map};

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
        map_slices(engine, rotate, (3,), [Array(x)], &mut out).unwrap();
        assert_eq!(compare(&out, |i| x[i].rotate_left(3)).count, 0);
        map_slices(engine, rotate, (5,), [Output], &mut out).unwrap();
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
            map_slices($engine, blend, (0.1, 0.9), [Array(from), Output, Array(share)], &mut out)
                .unwrap();
            assert_eq!(compare(&out, expected).first, []);
            assert_eq!(verify_map(blend, (0.1, 0.9), [from, to, share], &out).unwrap().count, 0);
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
    let found = verify_map(rotate, (1,), [&[1u8, 2, 3]], &[2, 5, 6]).unwrap();
    let wrong = found.first[0];
    assert_eq!((found.count, wrong.index, wrong.expected, wrong.got), (1, 1, 4, 5));
    assert_eq!(
        verify_map(rotate, (1,), [&[1u8]], &[2, 4]).unwrap_err().kind(),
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
