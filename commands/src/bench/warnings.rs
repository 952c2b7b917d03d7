//! Says when the figures should be doubted. They are reported all the same.

use super::row::Row;
use vecadd_arrays::measure::{Clock, HOST_CLOCK_WARNING};

const NOISY_SPREAD: f64 = 0.10;
const SLOWING_DRIFT: f64 = 0.10;

pub fn about(rows: &[Row], throttled_by: &[&str]) -> Vec<String> {
    let mut warnings = Vec::new();
    let noisy: Vec<&Row> = rows.iter().filter(|row| row.spread > NOISY_SPREAD).collect();
    if let Some(worst) = noisy.iter().max_by(|x, y| x.spread.total_cmp(&y.spread)) {
        warnings.push(format!(
            "noisy: {} of {} rows have a spread over {:.0}%, at worst {:.0}% ({}); their medians are kept, but other work may be running",
            noisy.len(), rows.len(), 100.0 * NOISY_SPREAD, 100.0 * worst.spread, worst.name(),
        ));
    }
    let resident = rows.iter().filter(|row| row.contender.is_resident());
    if let Some(row) =
        resident.max_by(|x, y| x.drift.total_cmp(&y.drift)).filter(|row| row.drift > SLOWING_DRIFT)
    {
        warnings.push(format!(
            "{} grew {:.0}% slower while it was sampled, over the {:.0}% expected; its median is kept, but the GPU may be throttled or shared",
            row.name(), 100.0 * row.drift, 100.0 * SLOWING_DRIFT,
        ));
    }
    if !throttled_by.is_empty() {
        warnings.push(format!(
            "the GPU was throttled by {}; the figures are kept, but may be low",
            throttled_by.join(" and ")
        ));
    }
    if rows.iter().any(|row| row.contender.is_resident() && row.clock == Clock::Host) {
        warnings.push(HOST_CLOCK_WARNING.into());
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;
    use vecadd_arrays::measure::Contender;

    #[test]
    fn noise_drift_and_throttling_each_warn_with_the_figure() {
        let quiet = Row::made_up(Contender::Tuned, 1024, 1.0);
        let warn =
            |row: &Row, throttled_by| about(std::slice::from_ref(row), throttled_by).concat();
        assert_eq!(warn(&quiet, &[]), "");
        assert!(
            warn(&Row { spread: 0.25, ..quiet }, &[])
                .contains("at worst 25% (2^10 f32, tuned, back to back)")
        );
        assert!(warn(&Row { drift: 0.3, ..quiet }, &[]).contains("grew 30% slower"));
        assert!(warn(&quiet, &["heat"]).contains("throttled by heat"));
    }
}
