//! `--min-bandwidth` and `--min-link`.

use serde::{Deserialize, Serialize};
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Floor {
    GbPerS(f64),
    PercentOfPeak(f64),
}

impl FromStr for Floor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // NaN would compare as never below, so would pass every GPU.
        let number =
            |text: &str| text.trim().parse().ok().filter(|value: &f64| (0.0..1e15).contains(value));
        let floor = match text.trim().strip_suffix('%') {
            Some(percent) => number(percent).map(Self::PercentOfPeak),
            None => number(text.trim().trim_end_matches("GB/s")).map(Self::GbPerS),
        };
        floor.ok_or("give GB/s, or a share of the peak, such as 70%")
    }
}

impl Floor {
    /// `None` for a share of a peak that is not known.
    pub fn gb_per_s(self, peak: Option<f64>) -> Option<f64> {
        match self {
            Self::GbPerS(floor) => Some(floor),
            Self::PercentOfPeak(percent) => Some(peak? * percent / 100.0),
        }
    }
}
