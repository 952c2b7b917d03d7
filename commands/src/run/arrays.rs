//! A run's arrays in host memory, and the host's clock.

use std::time::Instant;
use vecadd_arrays::verification::{Mismatches, bits_at, text_of, verify};
use vecadd_arrays::{Bytes, add, data};
use vecadd_host::Adder;
use vecadd_host::element::Dtype;

pub struct HostArrays {
    pub dtype: Dtype,
    pub a: Bytes,
    pub b: Bytes,
    pub out: Bytes,
    pub in_place: bool,
}

impl HostArrays {
    /// Gives `out` what it holds before an add: never the right answer.
    pub fn reset_output(&mut self) {
        if self.in_place {
            data::copy(&self.a, &mut self.out);
        } else {
            data::fill_with_poison(self.dtype, &self.a, &self.b, &mut self.out);
        }
    }

    pub fn add_with(&mut self, adder: &impl Adder) -> vecadd_host::Result<()> {
        let a = (!self.in_place).then_some(&*self.a);
        add::on_slices(adder, self.dtype, a, &self.b, &mut self.out)
    }

    /// Each element's add, written out.
    pub fn sums(&self) -> Vec<String> {
        let Self { dtype, a, b, out, .. } = self;
        let written = |index| {
            let [a, b, sum] =
                [a, b, out].map(|array| text_of(*dtype, bits_at(*dtype, array, index)));
            format!("{a} + {b} = {sum}")
        };
        (0..out.len() / dtype.size()).map(written).collect()
    }

    pub fn verify(&self) -> Mismatches {
        verify(self.dtype, &self.a, &self.b, &self.out)
    }
}

/// The result of `work`, and the seconds that it took by the host's clock.
pub fn timed<R>(work: impl FnOnce() -> R) -> (R, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}
