//! Takes samples of several contenders in turn, until each has settled or used its time.

use super::statistics::{Summary, uncertainty_of_median};
use anyhow::Result;
use std::time::Instant;

/// Work that lasts this long gains nothing from a warm-up.
pub const LONG_SECONDS: f64 = 0.1;

const FEWEST_SAMPLES_TO_SETTLE: usize = 10;
const SETTLED_UNCERTAINTY: f64 = 0.002;

/// How much work a figure is worth.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// A sample repeats its work to last this long, which makes the timer's own cost small.
    sample_seconds: f64,
    most_repeats: usize,
    fewest_samples: usize,
    most_samples: usize,
    budget_seconds: f64,
}

impl Effort {
    /// For a figure that is compared with others.
    pub const FULL: Self = Self {
        sample_seconds: 3e-3,
        most_repeats: 1000,
        fewest_samples: 3,
        most_samples: 100,
        budget_seconds: 0.25,
    };
    /// For a figure that others wait their turn for.
    pub const QUICK: Self = Self { most_samples: 7, ..Self::FULL };
    /// For a figure that is only shown.
    pub const BRIEF: Self =
        Self { most_repeats: 16, fewest_samples: 1, most_samples: 3, ..Self::FULL };

    /// For one figure among a hundred.
    pub fn in_sweep(fewest_samples: usize) -> Self {
        Self { fewest_samples, sample_seconds: 1.5e-3, budget_seconds: 0.012, ..Self::FULL }
    }
}

struct Series {
    effort: Effort,
    repeats: usize,
    /// Seconds a repeat.
    samples: Vec<f64>,
    seconds_spent: f64,
}

impl Series {
    /// The first call warms up. The next two find how many repeats fill a sample, unless one does.
    fn calibrate(effort: Effort, mut time: impl FnMut(usize) -> Result<f64>) -> Result<Self> {
        let repeats_for = |each: f64| {
            ((effort.sample_seconds / each).ceil() as usize).clamp(1, effort.most_repeats)
        };
        let (warm_up, once) = (time(1)?, time(1)?);
        let (repeats, samples) = match once {
            LONG_SECONDS.. => (1, vec![warm_up, once]),
            _ if once >= effort.sample_seconds => (1, vec![once]),
            _ => (repeats_for(time(repeats_for(once))? / repeats_for(once) as f64), vec![]),
        };
        Ok(Self { effort, repeats, seconds_spent: samples.iter().sum(), samples })
    }

    fn sample(&mut self, time: impl FnOnce(usize) -> Result<f64>) -> Result<()> {
        let start = Instant::now();
        let seconds = time(self.repeats)?;
        self.samples.push(seconds / self.repeats as f64);
        // The GPU's clock leaves out the host's waits, and the user's does not.
        self.seconds_spent += seconds.max(start.elapsed().as_secs_f64());
        Ok(())
    }

    fn is_done(&self) -> bool {
        let (count, effort) = (self.samples.len(), self.effort);
        let has_settled = || {
            count >= FEWEST_SAMPLES_TO_SETTLE
                && uncertainty_of_median(Summary::of(&self.samples).spread, count)
                    <= SETTLED_UNCERTAINTY
        };
        count >= effort.fewest_samples
            && (count >= effort.most_samples
                || self.seconds_spent >= effort.budget_seconds
                || has_settled())
    }
}

/// Summarises the seconds a repeat of each of `contenders`. Taking turns spreads any change in
/// the machine's state over all of them.
///
/// `time(which, repeats)` runs a contender that many times, and gives the seconds for them all.
pub fn sample_interleaved(
    contenders: usize,
    effort: Effort,
    mut time: impl FnMut(usize, usize) -> Result<f64>,
) -> Result<Vec<Summary>> {
    let calibrated =
        (0..contenders).map(|which| Series::calibrate(effort, |repeats| time(which, repeats)));
    let mut all = calibrated.collect::<Result<Vec<_>>>()?;
    while !all.iter().all(Series::is_done) {
        for (which, series) in all.iter_mut().enumerate().filter(|(_, series)| !series.is_done()) {
            series.sample(|repeats| time(which, repeats))?;
        }
    }
    Ok(all.iter().map(|series| Summary::of(&series.samples)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Samples a made-up clock: `each(n)` is the seconds a repeat in call number `n`.
    fn sample(each: impl Fn(usize) -> f64) -> (Summary, Vec<usize>) {
        let mut calls = Vec::new();
        let summaries = sample_interleaved(1, Effort::FULL, |_, repeats| {
            calls.push(repeats);
            Ok(each(calls.len()) * repeats as f64)
        });
        (summaries.unwrap()[0], calls)
    }

    #[test]
    fn a_steady_contender_settles_early_and_its_warm_up_is_left_out() {
        let each = 1.0 / 8192.0;
        let (summary, calls) = sample(|call| if call == 1 { 0.05 } else { each });
        assert_eq!(summary, Summary::of(&[each; 10]));
        assert_eq!(calls[..4], [1, 1, 25, 25]);
    }

    #[test]
    fn a_noisy_contender_is_sampled_until_its_time_is_up_and_still_has_a_result() {
        let (summary, _) = sample(|call| 0.01 * (1 + call % 3) as f64 / 2.0);
        assert!((24..=26).contains(&summary.count) && summary.spread > 0.5, "{summary:?}");
    }

    #[test]
    fn a_slow_contender_gets_three_samples() {
        assert_eq!(sample(|_| 9.0).1, [1; 3]);
        assert_eq!(sample(|call| if call == 1 { 9.0 } else { 0.09 }).0, Summary::of(&[0.09; 3]));
    }

    #[test]
    fn a_clock_that_does_not_move_ends_too() {
        assert_eq!(sample(|_| 0.0).1[3..], [1000; 10]);
    }

    #[test]
    fn contenders_take_turns_for_as_many_samples_as_were_asked_for() {
        let mut order = Vec::new();
        let time = |which, _| {
            order.push(which);
            Ok(1.0)
        };
        sample_interleaved(2, Effort::in_sweep(4), time).unwrap();
        assert_eq!(order, [0, 0, 1, 1, 0, 1, 0, 1]);
    }
}
