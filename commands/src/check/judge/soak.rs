//! Judges the soak's reach and its steadiness. Its errors count with all other wrong results.

use super::health::judged;
use super::rules::{SOAK_COVERAGE, SOAK_SAG};
use super::speed::{STOPPED_SHORT, telling};
use crate::check::finding::Finding;
use crate::check::supervisor::Observations;
use vecadd_arrays::measure::median;
use vecadd_arrays::units::{bytes, rounded};

/// Speeds are the medians of this many periods in a row, so that one hiccup is no sag.
const WINDOW: usize = 3;
/// The soak's adds are in place, and may meet the power cap, so it is held to a little under the short test.
const SHARE_OF_SHORT_TEST: f64 = 0.9;
const LEAST_SHARE_OF_BEST: f64 = 0.9;

pub fn judge(gpu: &Observations) -> [Finding; 2] {
    let speeds: Vec<f64> = gpu.timeline.iter().map(|period| period.gb_per_s).collect();
    let deepest = match speeds.len() >= 2 * WINDOW {
        true => Ok(deepest_fall(
            gpu.figures.kernel_gb_per_s.unwrap_or(0.0) * SHARE_OF_SHORT_TEST,
            &speeds,
        )),
        false => {
            Err(if gpu.error.is_some() { STOPPED_SHORT } else { "the soak was too short to tell" })
        }
    };
    [
        judged(
            SOAK_COVERAGE,
            gpu.figures.soak.as_ref().filter(|soak| soak.passes >= 1.0).ok_or(STOPPED_SHORT),
            |rule, soak| {
                let (covered, free) = (bytes(soak.bytes as u128), bytes(soak.free_bytes as u128));
                let percent = 100.0 * soak.bytes as f64 / soak.free_bytes.max(1) as f64;
                rule.at_least(
                    percent,
                    gpu.memory.percent_to_soak() as f64,
                    format!("the soak covered {covered} of the {free} that was free"),
                )
            },
        ),
        judged(
            SOAK_SAG,
            deepest.and_then(|fall| telling(gpu, Some(fall))),
            |rule, (best, worst)| {
                let fact = format!(
                    "at its worst in the soak, its memory gave {} GB/s, against {} before",
                    rounded(worst),
                    rounded(best)
                );
                rule.at_least(worst, best * LEAST_SHARE_OF_BEST, fact)
            },
        ),
    ]
}

/// The speed before the deepest fall, and after it. A card that warms up to its speed has not sagged.
fn deepest_fall(expected: f64, speeds: &[f64]) -> (f64, f64) {
    let falls = speeds.windows(WINDOW).map(median).scan(expected, |best: &mut f64, now| {
        *best = best.max(now);
        Some((*best, now))
    });
    falls.min_by(|(a, b), (c, d)| (b / a).total_cmp(&(d / c))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::deepest_fall;

    #[test]
    fn a_slow_start_or_one_hiccup_is_no_sag_and_a_dip_that_lasts_is() {
        assert_eq!(deepest_fall(4.0, &[5.0, 5.0, 9.0, 9.0, 9.0, 1.0, 9.0, 9.0]), (5.0, 5.0));
        assert_eq!(deepest_fall(4.0, &[9.0, 9.0, 9.0, 6.0, 6.0, 9.0, 9.0, 9.0]), (9.0, 6.0));
        assert_eq!(deepest_fall(4.0, &[1.0; 6]), (4.0, 1.0));
    }
}
