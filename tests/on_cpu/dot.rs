//! The dot product's order, and its error.

use vecadd::Cpu;
use vecadd_host::verifier::reference_dot;

fn integers(len: usize, salt: u64) -> Vec<i64> {
    let mix = |x: u64| (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31);
    (0..len as u64).map(|i| mix(mix(i + (salt << 40))) as i64).collect()
}

/// The order as the documentation words it, in rounds, with nothing in common with the others.
fn in_rounds(a: &[f32], b: &[f32]) -> f32 {
    let mut sums: Vec<f32> = a.iter().zip(b).map(|(x, y)| x * y).collect();
    while sums.len() > 1 {
        sums = sums
            .chunks(2)
            .map(|pair| pair.get(1).map_or(pair[0], |right| pair[0] + right))
            .collect();
    }
    sums[0]
}

#[test]
fn the_order_is_the_stated_one() {
    let values: Vec<f32> = integers(300_002, 1).iter().map(|&bits| bits as f32 / 1e18).collect();
    for len in (1..70).chain([1000, 65_536, 65_537, 196_608, 300_001]) {
        let (a, b) = (&values[..len], &values[1..=len]);
        let got = [Cpu::new().dot(a, b).unwrap(), reference_dot(a, b)];
        assert_eq!(got.map(f32::to_bits), [in_rounds(a, b).to_bits(); 2], "{len}");
    }
}

/// The inputs are integers that the type holds exactly, so 128-bit integers give the exact sum.
/// Each of the log2(len) + 1 roundings on a product's way costs at most half an epsilon.
#[test]
fn the_error_is_within_the_pairwise_bound_and_far_below_a_plain_loops() {
    const LEN: usize = 1 << 22;
    macro_rules! check {
        ($t:ty, $bits:literal) => {
            let [a, b] = [1, 2].map(|salt| {
                integers(LEN, salt)
                    .iter()
                    .map(|x| (*x as u64 >> (64 - $bits)) as $t)
                    .collect::<Vec<_>>()
            });
            let exact: i128 = a.iter().zip(&b).map(|(&x, &y)| x as i128 * y as i128).sum();
            let error = |sum: $t| (sum as i128 - exact).abs() as f64 / exact as f64;
            let (ours, plain) =
                (Cpu::new().dot(&a, &b).unwrap(), a.iter().zip(&b).map(|(x, y)| x * y).sum());
            assert!(error(ours) <= 23.0 * <$t>::EPSILON as f64 / 2.0, "{}", error(ours));
            assert!(error(ours) * 10.0 < error(plain), "{} and {}", error(ours), error(plain));
        };
    }
    check!(f32, 24);
    check!(f64, 50);
}
