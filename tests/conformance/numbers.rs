//! The types of the cases, and the values that are most likely to show a fault: as constants for the
//! generator, and as operands for the runner.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// The first letter of its name. `bool` has `b`.
    pub kind: char,
    pub bits: u32,
}

/// Widest first, as `Operands` has them.
pub fn numbers() -> impl Iterator<Item = Type> {
    let of_width = |bits| ['u', 'i', 'f'].map(|kind| Type { kind, bits });
    let exists = |number: &Type| number.kind != 'f' || matches!(number.bits, 32 | 64);
    [128, 64, 32, 16, 8].into_iter().flat_map(of_width).filter(exists)
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            'b' => f.write_str("bool"),
            kind => write!(f, "{kind}{}", self.bits),
        }
    }
}

impl Type {
    fn cut(self, bits: u128) -> u128 {
        bits & (u128::MAX >> (128 - self.bits))
    }

    /// The bits of its edge values.
    pub fn edges(self) -> Vec<u128> {
        let mut edges: Vec<u128> = if self.kind == 'f' {
            self.float_edges()
        } else {
            let powers = [1, 2, 3, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127];
            let powers = powers.into_iter().filter(|&power| power < self.bits);
            let near = powers.flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
            near.chain([0, 10]).flat_map(|n: u128| [n, n.wrapping_neg()]).collect()
        };
        edges.iter_mut().for_each(|bits| *bits = self.cut(*bits));
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    fn float_edges(self) -> Vec<u128> {
        let least_normal = if self.bits == 32 { 1 << 23 } else { 1 << 52 };
        let limits =
            [7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127].map(|power| 2f64.powi(power));
        let with_neighbour = limits.into_iter().chain([0.5, 1.0]).map(|value| self.bits_of(value));
        let (infinity, nan) = (self.bits_of(f64::INFINITY), self.bits_of(f64::NAN));
        let positive = (with_neighbour.chain([least_normal, infinity]))
            .flat_map(|bits| [bits - 1, bits])
            .chain([0.0, 0.1, 1.5, 2.0, 2.5, 3.0, 255.5, 65520.0].map(|value| self.bits_of(value)))
            .chain([1, infinity + 1, nan]);
        positive.flat_map(|bits| [bits, bits | 1 << (self.bits - 1)]).collect()
    }

    fn bits_of(self, value: f64) -> u128 {
        match self.bits {
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        }
    }

    /// Half are any bits. The rest are spread over the magnitudes that programs use.
    pub fn random(self, rng: &mut Rng) -> u128 {
        self.cut(match (rng.bool(), self.kind) {
            (true, _) => rng.u128(..),
            (false, 'f') => self.bits_of((rng.f64() - 0.5) * 2f64.powi(rng.i32(-4..40))),
            (false, _) => (rng.i128(..) >> rng.u32(128 - self.bits..128)) as u128,
        })
    }
}
