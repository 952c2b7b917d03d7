//! One measured figure.

use super::contender::Contender;
use crate::measure::Summary;
use crate::units;
use serde::Serialize;
use vecadd_host::internal::Dtype;

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub dtype: &'static str,
    pub length: usize,
    pub contender: Contender,
    /// The median for one add.
    pub seconds: f64,
    pub spread: f64,
    pub samples: usize,
    pub gb_per_s: f64,
    pub percent_of_peak: Option<f64>,
    pub speedup_over_cpu_loop: f64,
    pub mismatches: usize,
    #[serde(skip)]
    pub drift: f64,
}

impl Row {
    pub fn new(
        contender: Contender,
        dtype: Dtype,
        length: usize,
        summary: Summary,
        mismatches: usize,
    ) -> Self {
        // No clock resolves less, and ratios of it stay finite.
        let seconds = summary.median.max(1e-12);
        Self {
            dtype: dtype.name(),
            length,
            contender,
            seconds,
            spread: summary.spread,
            samples: summary.count,
            gb_per_s: units::add_gb_per_s(length * dtype.size(), seconds),
            percent_of_peak: None,
            speedup_over_cpu_loop: 1.0,
            mismatches,
            drift: summary.drift,
        }
    }

    /// The faster of two measurements of one thing, keeping any wrong result.
    pub fn better(self, other: Self) -> Self {
        let mismatches = self.mismatches.max(other.mismatches);
        Self { mismatches, ..if other.seconds < self.seconds { other } else { self } }
    }

    pub fn name(&self) -> String {
        format!("{} {}, {}", units::length(self.length), self.dtype, self.contender.label())
    }

    #[cfg(test)]
    pub fn made_up(contender: Contender, length: usize, seconds: f64) -> Self {
        Self::new(contender, Dtype::F32, length, Summary::of(&[seconds]), 0)
    }
}
