//! What passes between `check` and its workers, as lines of JSON.

use super::floor::Floor;
use crate::data::{WrongElement, wrong_elements};
use crate::identity::{Driver, Identity};
use crate::measure::{Clock, LinkRates};
use crate::problem::Problem;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use vecadd_host::{Element, Verification};

#[derive(Serialize, Deserialize)]
pub enum Job {
    List { only: Option<usize> },
    Check { ordinal: usize, settings: Settings },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub ptx: Option<String>,
    pub floor: Option<Floor>,
    pub soak: Option<Duration>,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    Found {
        driver: Driver,
        ordinals: Vec<usize>,
    },
    Identified(Identity),
    /// Names the step to blame if nothing more is heard.
    Started(String),
    Finished(Test),
    Measured(Figures),
    /// The soak is making progress.
    Alive,
    /// The last message, sent once the GPU has been closed. Nothing passes without it.
    Ended(Option<Problem>),
}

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
    pub fn of<T: Element>(found: &Verification<T>, what: impl std::fmt::Display) -> Option<Self> {
        (!found.passed()).then(|| Self {
            first_mismatches: wrong_elements(found),
            ..Self::new(format!("{} wrong in {what}", found.mismatches), found.mismatches)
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
    pub passes: f64,
    pub errors: usize,
}
