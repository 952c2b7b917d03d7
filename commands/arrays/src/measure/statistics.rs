//! Summaries that a few outliers cannot move.

/// Scales a median absolute deviation to the standard deviation of a normal distribution.
const MAD_TO_DEVIATION: f64 = 1.4826;
/// How much noisier a median is than a mean: the root of π/2.
const MEDIAN_INEFFICIENCY: f64 = 1.2533;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub median: f64,
    pub least: f64,
    pub greatest: f64,
    /// The samples' deviation, as a share of the median.
    pub spread: f64,
    /// How much slower the later half of the samples was than the earlier, as a share.
    pub drift: f64,
    pub count: usize,
}

impl Summary {
    /// Of at least one sample, in the order taken.
    pub fn of(samples: &[f64]) -> Self {
        let middle = median(samples);
        let share = |amount: f64| if middle > 0.0 { amount / middle } else { 0.0 };
        let deviations: Vec<f64> = samples.iter().map(|sample| (sample - middle).abs()).collect();
        let (earlier, later) =
            (&samples[..samples.len().div_ceil(2)], &samples[samples.len() / 2..]);
        Self {
            median: middle,
            least: samples.iter().copied().fold(middle, f64::min),
            greatest: samples.iter().copied().fold(middle, f64::max),
            spread: share(MAD_TO_DEVIATION * median(&deviations)),
            drift: share(median(later) - median(earlier)),
            count: samples.len(),
        }
    }
}

/// The standard error of the median of this many samples, as a share of it.
pub fn uncertainty_of_median(spread: f64, count: usize) -> f64 {
    MEDIAN_INEFFICIENCY * spread / (count as f64).sqrt()
}

/// Of at least one value.
pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    f64::midpoint(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_moves_neither_the_median_nor_the_spread() {
        for last in [12.0, 5000.0] {
            let summary = Summary::of(&[10.0, 9.0, 11.0, 10.0, last]);
            assert_eq!((summary.median, summary.spread), (10.0, 0.14826));
        }
    }

    #[test]
    fn a_run_that_slows_down_shows_as_drift() {
        assert_eq!(
            Summary::of(&[3.0, 3.0, 5.0, 5.0]),
            Summary {
                median: 4.0,
                least: 3.0,
                greatest: 5.0,
                spread: 0.37065,
                drift: 0.5,
                count: 4
            }
        );
        assert_eq!(Summary::of(&[3.0, 5.0, 3.0, 5.0]).drift, 0.0);
    }

    #[test]
    fn one_sample_of_no_time_is_still_a_summary() {
        let Summary { median, spread, drift, count, .. } = Summary::of(&[0.0]);
        assert_eq!((median, spread, drift, count), (0.0, 0.0, 0.0, 1));
    }
}
