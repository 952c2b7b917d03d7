//! What a run's arrays held, and in what kind of memory.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vecadd_arrays::{Fill, Name, bad_input, escaped};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inputs {
    /// As `--fill` takes it.
    pub fill: String,
    pub compressed: bool,
}

impl Default for Inputs {
    fn default() -> Self {
        Self { fill: Fill::Random.to_string(), compressed: false }
    }
}

impl Inputs {
    /// What a reader of the figures must be told, unless they are of random data in ordinary memory.
    pub fn label(&self) -> Option<String> {
        let memory = if self.compressed { ", in compressed memory" } else { "" };
        (*self != Self::default()).then(|| format!("--fill {}{memory}", self.fill))
    }

    /// Speeds on other data would pass or fail a comparison for no fault of the machine.
    pub(crate) fn require_as_in(&self, baseline: &Self, file: &Name) -> Result<()> {
        if self == baseline {
            return Ok(());
        }
        let memory =
            if baseline.compressed { "compressed memory (--compress)" } else { "ordinary memory" };
        Err(bad_input!(
            "{file} was measured on other data\n  it had --fill {} and {memory}",
            escaped(&baseline.fill)
        ))
    }
}
