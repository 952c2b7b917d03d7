//! What a GPU's tests give.

use crate::shared::nvml::Sample;
use serde::{Deserialize, Serialize};
use vecadd_arrays::measure::{Clock, LinkRates};
use vecadd_arrays::verification::{Mismatches, WrongElement};

#[derive(Debug, Serialize, Deserialize)]
pub struct Test {
    pub name: String,
    pub passed: bool,
    pub seconds: f64,
    #[serde(flatten)]
    pub failure: Option<Flaw>,
}

/// A wrong result, or a speed below the floor.
#[derive(Debug, Serialize, Deserialize)]
pub struct Flaw {
    pub message: String,
    pub mismatches: usize,
    pub first_mismatches: Vec<WrongElement>,
}

impl Flaw {
    pub fn new(message: String, mismatches: usize) -> Self {
        Self { message, mismatches, first_mismatches: Vec::new() }
    }

    /// `None` if nothing was wrong.
    pub fn of(
        Mismatches { count, first }: Mismatches,
        what: impl std::fmt::Display,
    ) -> Option<Self> {
        (count > 0).then(|| Self {
            first_mismatches: first,
            ..Self::new(format!("{count} wrong in {what}"), count)
        })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Figures {
    pub kernel_gb_per_s: Option<f64>,
    pub kernel_clock: Option<Clock>,
    pub percent_of_peak: Option<f64>,
    pub floor_gb_per_s: Option<f64>,
    #[serde(flatten)]
    pub link: Option<LinkRates>,
    pub soak: Option<SoakFigures>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SoakFigures {
    pub seconds: f64,
    pub bytes: usize,
    /// When the soak began.
    pub free_bytes: usize,
    pub passes: f64,
    pub errors: usize,
    pub timeline: Vec<Period>,
}

/// A stretch of the soak.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Period {
    /// From the start of the soak to the end of this.
    pub seconds: f64,
    pub gb_per_s: f64,
    pub errors: usize,
    /// The worst that NVML showed meanwhile.
    #[serde(flatten)]
    pub sensors: Sample,
}

/// What decides how fast a GPU's memory should be, and how much of it may be soaked.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    pub bytes: usize,
    pub bus_bits: u32,
    pub has_ecc: bool,
    pub is_the_hosts: bool,
    pub is_partitioned: bool,
}

impl Memory {
    /// Only HBM has a bus this wide.
    pub fn is_hbm(self) -> bool {
        self.bus_bits >= 1024
    }

    /// Of what is free. The system needs room too where it has no memory of its own.
    pub fn percent_to_soak(self) -> usize {
        if self.is_the_hosts { 50 } else { 90 }
    }
}
