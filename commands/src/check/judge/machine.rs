//! The findings that are about the machine, and not one GPU.

use super::policy::Policy;
use super::rules::{GPU_COUNT, GPU_LOST, NVML, RECOVERY_ACTION, STUB_ON_PATH, UNCHECKED_GPU};
use crate::check::finding::{Action, Finding, Rule};
use crate::check::supervisor::Observations;
use crate::shared::nvml::Survey;
use crate::shared::visible::Unseen;
use crate::shared::{Driver, Exit, Problem};
use std::cmp::Ordering;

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
    pub scope: Scope,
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

    /// Whether NVML showed the GPUs' health.
    fn sight(&self, gpus: &[Observations], policy: &Policy) -> Finding {
        let of_gpu = |gpu: &Observations| {
            Some(format!(
                "{}, so GPU {}'s health was not checked",
                gpu.nvml.blindness()?,
                gpu.ordinal
            ))
        };
        let blindness = match &self.survey.absence {
            Some(reason) => format!("{reason}, so no GPU's health was checked"),
            None => Vec::from_iter(gpus.iter().filter_map(of_gpu)).join("; "),
        };
        if blindness.is_empty() {
            NVML.broken_if(false, "NVML answers")
        } else if self.survey.is_missing
            || self.nvml_failure.is_some()
            || policy.requires(NVML.kind)
        {
            NVML.skipped(&blindness)
        } else {
            NVML.broken_if(true, blindness)
        }
    }
}
