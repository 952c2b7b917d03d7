//! `--min-bandwidth`.

use crate::identity::Identity;
use crate::problem::bad_input;
use anyhow::Result;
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
        floor.ok_or("give GB/s, such as 2500, or a share of the card's peak, such as 80%")
    }
}

impl Floor {
    pub fn gb_per_s(self, gpu: &Identity) -> Result<f64> {
        match (self, gpu.peak_gb_per_s) {
            (Self::GbPerS(floor), _) => Ok(floor),
            (Self::PercentOfPeak(percent), Some(peak)) => Ok(peak * percent / 100.0),
            (Self::PercentOfPeak(_), None) => Err(bad_input!(
                "the driver gives no peak bandwidth for {}\n  give --min-bandwidth in GB/s",
                gpu.name
            )),
        }
    }
}
