//! The operands of every thread.

use crate::numbers::{numbers, Type};
use fastrand::Rng;
use std::mem::size_of;
use vecadd_conformance::Operands;

/// Values of each type. The first two operands take every pair of them, and the rest are random.
const VALUES: usize = 128;
pub const ROWS: usize = VALUES * VALUES;

/// The bytes of an array of `Operands`, kept in a type that is aligned as they are.
pub struct Rows(Vec<u128>);

impl Rows {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let with_values = |number: Type| {
            let mut values = number.edges();
            assert!(values.len() < VALUES, "{number} has too many edges");
            values.resize_with(VALUES, || number.random(&mut rng));
            (number, values)
        };
        let types = Vec::from_iter(numbers().map(with_values));
        let mut bytes = Vec::new();
        for row in 0..ROWS {
            for (number, values) in &types {
                let [third, fourth] = [values[rng.usize(..VALUES)], number.random(&mut rng)];
                for value in [values[row % VALUES], values[row / VALUES], third, fourth] {
                    bytes.extend(&value.to_le_bytes()[..number.bits as usize / 8]);
                }
            }
            bytes.extend(row.to_le_bytes());
        }
        assert_eq!(bytes.len(), ROWS * size_of::<Operands>());
        Self(bytemuck::pod_collect_to_vec(&bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    /// The operands of a row that `source` names, in hexadecimal.
    pub fn describe(&self, row: usize, source: &str) -> String {
        let mut bytes = self.bytes()[row * size_of::<Operands>()..].iter();
        let mut named = String::new();
        for (number, place) in numbers().flat_map(|number| (0..4).map(move |place| (number, place)))
        {
            let value = Vec::from_iter(bytes.by_ref().take(number.bits as usize / 8));
            if source.contains(&format!("v.{number}[{place}]")) {
                let digits =
                    String::from_iter(value.iter().rev().map(|byte| format!("{byte:02x}")));
                named += &format!(", v.{number}[{place}] = 0x{digits}");
            }
        }
        format!("row {row}{named}")
    }
}
