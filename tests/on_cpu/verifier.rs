//! The verifier fails when it should.

use vecadd::{ErrorKind, verify};

fn wrong_indices(a: &[f32], b: &[f32], sum: &[f32]) -> Vec<usize> {
    verify(a, b, sum).unwrap().first.iter().map(|wrong| wrong.index).collect()
}

#[test]
fn it_catches_one_wrong_bit_a_skipped_element_and_a_nan() {
    let off_by_a_bit = f32::from_bits(3f32.to_bits() + 1);
    assert_eq!(
        wrong_indices(&[1.0; 5], &[2.0; 5], &[3.0, off_by_a_bit, 0.0, f32::NAN, 3.0]),
        [1, 2, 3]
    );
}

#[test]
fn it_tells_the_zeros_apart_and_keeps_subnormals() {
    let tiny = f32::from_bits(1);
    assert_eq!(wrong_indices(&[-0.0, -0.0, tiny], &[-0.0, 0.0, tiny], &[0.0; 3]), [0, 2]);
}

#[test]
fn any_nan_equals_any_nan_and_nothing_else() {
    let (a, b) = ([f32::INFINITY; 2], [f32::NEG_INFINITY; 2]);
    assert_eq!(wrong_indices(&a, &b, &[f32::from_bits(0x7fff_ffff), 0.0]), [1]);
}

#[test]
fn it_counts_all_and_keeps_the_first_few_in_order() {
    let ones = vec![1u8; 1_000_000];
    let sum: Vec<u8> = (0..ones.len()).map(|i| if i % 50_000 == 49_999 { 9 } else { 2 }).collect();
    let found = verify(&ones, &ones, &sum).unwrap();
    assert_eq!(found.mismatches, 20);
    let first: Vec<_> =
        found.first.iter().map(|m| (m.index, m.a, m.b, m.expected, m.got)).collect();
    assert_eq!(first, (1..=8).map(|n| (n * 50_000 - 1, 1, 1, 2, 9)).collect::<Vec<_>>());
}

#[test]
fn a_short_result_is_an_error_and_not_a_pass() {
    assert_eq!(verify(&[1, 2], &[1, 2], &[2]).unwrap_err().kind(), ErrorKind::LengthMismatch);
}

#[test]
fn a_transforms_tolerance_is_for_its_floats_alone() {
    #[vecadd_device::transform]
    fn describe(x: f32) -> (f32, u8, bool) {
        (x, x as u8, x > 0.0)
    }
    let passes = |float: f32, integer, flag| {
        vecadd::verify_transform_within(1, describe, &[2.0], (&[float], &[integer], &[flag]))
            .unwrap()
            .passed()
    };
    assert!(passes(2f32.next_up(), 2, true));
    assert!(
        !passes(2f32.next_up().next_up(), 2, true)
            && !passes(2.0, 3, true)
            && !passes(2.0, 2, false)
    );
}
