//! The findings that are about the machine, and not one GPU.

use super::policy::Policy;
use super::rules::{GPU_COUNT, GPU_LOST, NVML, RECOVERY_ACTION, STUB_ON_PATH, UNCHECKED_GPU};
use crate::check::finding::{Action, Finding, Rule};
use crate::check::supervisor::Observations;
use crate::shared::Driver;
use crate::shared::nvml::{Health, Survey};
use crate::shared::visible::Unseen;
use std::cmp::Ordering;
use vecadd_arrays::{Exit, Name, Problem};

/// Which GPUs are checked.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Scope {
    #[default]
    Visible,
    /// One, by `VECADD_DEVICE`. It may have been exported for some other command, so it excuses nothing.
    ByEnvironment,
    /// One, by `--device`.
    ByFlag,
}

/// What was seen of the machine.
#[derive(Default)]
pub struct Machine {
    /// What the reports call it, if not by its own name.
    pub host: Option<Name>,
    pub scope: Scope,
    /// How the GPUs were chosen, unless all that the driver has are checked.
    pub only: Option<String>,
    pub driver: Option<Driver>,
    pub visible: usize,
    pub unseen: Option<Unseen>,
    pub survey: Survey,
    /// How NVML hung or crashed.
    pub nvml_failure: Option<Problem>,
    /// Why no GPU could be checked.
    pub error: Option<Problem>,
}

impl Machine {
    pub fn new(scope: Scope) -> Self {
        let survey = Survey { absence: Some("NVML did not answer".into()), ..Survey::default() };
        Self { scope, survey, ..Self::default() }
    }

    /// Why some or all of the GPUs were not checked.
    pub fn problem(&self) -> Option<Problem> {
        let missing = self.unseen.as_ref().filter(|unseen| !unseen.is_mig_instance);
        let missing =
            missing.map(|unseen| Problem::new("no_such_gpu", Exit::NoGpu, &unseen.message));
        self.error.clone().or(missing)
    }

    pub fn judge(&self, gpus: &[Observations], policy: &Policy) -> Vec<Finding> {
        let errors = self.problem().into_iter().chain(self.nvml_failure.clone());
        let mut findings: Vec<_> = errors.map(|problem| Finding::of_error(&problem)).collect();
        // Where the GPUs could not be listed, the error says more than a count of 0 would.
        let expected = policy.expected_gpus.filter(|_| self.driver.is_some());
        findings.extend(expected.map(|expected| self.count(expected)));
        for (rule, count, fact) in [
            (GPU_LOST, self.survey.lost, "GPUs that the driver cannot reach"),
            (
                RECOVERY_ACTION,
                self.survey.in_need_of_reset,
                "GPUs that cannot be opened until they are reset",
            ),
        ] {
            if self.scope != Scope::ByFlag && count > 0 {
                findings.push(rule.at_most(count as f64, 0.0, format!("{fact}: {count}")));
            }
        }
        if let Some(instance) = self.unseen.as_ref().filter(|unseen| unseen.is_mig_instance) {
            findings.push(UNCHECKED_GPU.broken_if(true, &instance.message));
        }
        if let Some(driver) = &self.driver {
            findings.extend(
                driver.warnings.iter().map(|warning| STUB_ON_PATH.broken_if(true, warning)),
            );
            findings.push(self.sight(gpus, policy));
        }
        policy.apply(findings)
    }

    fn count(&self, expected: usize) -> Finding {
        let (visible, configure) = (self.visible, Rule { action: Action::Configure, ..GPU_COUNT });
        let shown = format!("the driver shows {visible} of the {expected} GPUs that are expected");
        let (count, rule, fact) = match visible.cmp(&expected) {
            Ordering::Less => (visible, GPU_COUNT, shown),
            Ordering::Equal if self.scope == Scope::ByEnvironment && expected > 1 => (
                1,
                Rule { advice: "unset it, or give --device all", ..configure },
                format!("VECADD_DEVICE has only 1 of the {expected} expected GPUs checked"),
            ),
            _ => (visible, configure, shown),
        };
        let (value, limit) = (Some(count as f64), Some(expected as f64));
        Finding { value, limit, ..rule.broken_if(count != expected, fact) }
    }

    /// Whether NVML showed the GPUs' health. What is missing or unsupported is skipped, and an error warns.
    fn sight(&self, gpus: &[Observations], policy: &Policy) -> Finding {
        let of_gpu = |Observations { nvml, ordinal, .. }: &Observations| {
            let failure = nvml.latest().and_then(Health::failure);
            let gap = match nvml.silence() {
                Some(reason) => format!("{reason}, so GPU {ordinal}'s health was not read"),
                None => {
                    failure.map(|(name, reason)| format!("{reason}, for GPU {ordinal}'s {name}"))?
                }
            };
            Some((gap, failure.is_some() || nvml.refusal.is_some()))
        };
        let (gaps, errors): (Vec<_>, Vec<_>) = match &self.survey.absence {
            Some(reason) => (
                vec![format!("{reason}, so no GPU's health was read")],
                vec![!self.survey.is_missing && self.nvml_failure.is_none()],
            ),
            None => gpus.iter().filter_map(of_gpu).unzip(),
        };
        if gaps.is_empty() {
            NVML.broken_if(false, "NVML answers")
        } else if errors.contains(&true) && !policy.requires(NVML.kind) {
            NVML.broken_if(true, gaps.join("; "))
        } else {
            NVML.skipped(&gaps.join("; "))
        }
    }
}
