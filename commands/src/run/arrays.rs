//! A run's arrays in host memory, and the host's clock.

use crate::shared::data;
use anyhow::Result;
use std::time::Instant;
use vecadd_host::{Adder, Element, Verification, verify};

pub struct HostArrays<T> {
    pub a: Vec<T>,
    pub b: Vec<T>,
    pub out: Vec<T>,
    pub in_place: bool,
}

impl<T: Element> HostArrays<T> {
    /// Gives `out` what it holds before an add: never the right answer.
    pub fn reset_output(&mut self) {
        if self.in_place {
            data::fill(&mut self.out, |i| self.a[i]);
        } else {
            data::fill_with_poison(&self.a, &self.b, &mut self.out);
        }
    }

    pub fn add_with(&mut self, adder: &impl Adder) -> vecadd_host::Result<()> {
        match self.in_place {
            true => adder.add_in_place(&mut self.out, &self.b),
            false => adder.add_into(&self.a, &self.b, &mut self.out),
        }
    }

    /// Each element's add, written out.
    pub fn sums(&self) -> Vec<String> {
        let Self { a, b, out, .. } = self;
        (0..out.len()).map(|i| format!("{:?} + {:?} = {:?}", a[i], b[i], out[i])).collect()
    }

    pub fn verify(&self) -> Result<Verification<T>> {
        Ok(verify(&self.a, &self.b, &self.out)?)
    }
}

/// The result of `work`, and the seconds that it took by the host's clock.
pub fn timed<R>(work: impl FnOnce() -> R) -> (R, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}
