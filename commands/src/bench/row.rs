//! One measured figure.

use serde::{Serialize, Serializer};
use vecadd_arrays::measure::{Clock, Contender, Op, Summary};
use vecadd_arrays::units;
use vecadd_host::element::Dtype;

/// No clock resolves less, and ratios of it stay finite.
pub const LEAST_SECONDS: f64 = 1e-12;

/// A piece of work, which each contender does in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub op: Op,
    pub dtype: Dtype,
    pub length: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    #[serde(serialize_with = "by_name")]
    pub dtype: Dtype,
    pub length: usize,
    pub contender: Contender,
    /// The median for one operation.
    pub seconds: f64,
    pub spread: f64,
    pub samples: usize,
    pub gb_per_s: f64,
    pub percent_of_peak: Option<f64>,
    /// `None` if the loop was left out.
    pub speedup_over_cpu_loop: Option<f64>,
    pub mismatches: usize,
    pub op: Op,
    pub clock: Clock,
    /// `None`, like the greatest, in a saved run that lacks it.
    pub least_seconds: Option<f64>,
    pub greatest_seconds: Option<f64>,
    #[serde(skip)]
    pub drift: f64,
}

pub fn by_name<S: Serializer>(dtype: &Dtype, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(dtype.name())
}

impl Row {
    pub fn new(
        case: Case,
        contender: Contender,
        summary: Summary,
        clock: Clock,
        mismatches: usize,
    ) -> Self {
        let Case { op, dtype, length } = case;
        let [least, seconds, greatest] =
            [summary.least, summary.median, summary.greatest].map(|it| it.max(LEAST_SECONDS));
        Self {
            dtype,
            length,
            contender,
            seconds,
            spread: summary.spread,
            samples: summary.count,
            gb_per_s: units::gb_per_s(length.saturating_mul(op.arrays() * dtype.size()), seconds),
            percent_of_peak: None,
            speedup_over_cpu_loop: None,
            mismatches,
            op,
            clock,
            least_seconds: Some(least),
            greatest_seconds: Some(greatest),
            drift: summary.drift,
        }
    }

    pub fn case(&self) -> Case {
        Case { op: self.op, dtype: self.dtype, length: self.length }
    }

    /// The same for any two measurements of one thing.
    pub fn key(&self) -> (Case, Contender) {
        (self.case(), self.contender)
    }

    /// Among the rows of one case.
    pub fn of(contender: Contender, rows: &[Self]) -> Option<&Self> {
        rows.iter().find(|row| row.contender == contender)
    }

    /// The rows of each case.
    pub fn cases(rows: &[Self]) -> impl DoubleEndedIterator<Item = &[Self]> {
        rows.chunk_by(|x, y| x.case() == y.case())
    }

    /// Takes the faster of two measurements of one thing, and keeps any wrong result.
    pub fn keep_better(&mut self, other: &Self) {
        let mismatches = self.mismatches.max(other.mismatches);
        if other.seconds < self.seconds {
            self.clone_from(other);
        }
        self.mismatches = mismatches;
    }

    pub fn name(&self) -> String {
        let op = if self.op == Op::Add { String::new() } else { format!(" {}", self.op) };
        format!("{} {}{op}, {}", units::length(self.length), self.dtype, self.contender.label())
    }

    #[cfg(test)]
    pub fn made_up(contender: Contender, length: usize, seconds: f64) -> Self {
        let case = Case { op: Op::Add, dtype: Dtype::F32, length };
        Self::new(case, contender, Summary::of(&[seconds]), Clock::Gpu, 0)
    }
}

/// Relates the rows of one case to the CPU loop that is as warm as each, and to the card's peak.
pub fn relate(rows: &mut [Row], peak_gb_per_s: Option<f64>) {
    let loops = [Contender::CpuLoop, Contender::CpuLoopWarm]
        .map(|plain| Row::of(plain, rows).map(|row| row.seconds));
    for row in rows {
        let is_warm = row.contender.is_warm();
        // Warm data may come from the cache, which the memory's peak says nothing about.
        let peak = peak_gb_per_s.filter(|_| row.contender.is_resident() && !is_warm);
        row.percent_of_peak = peak.map(|peak| 100.0 * row.gb_per_s / peak);
        row.speedup_over_cpu_loop = loops[usize::from(is_warm)].map(|plain| plain / row.seconds);
    }
}
