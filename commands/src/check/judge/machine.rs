//! The findings that are about the machine, and not one GPU.

use super::policy::Policy;
use super::rules::{GPU_COUNT, GPU_LOST, NVML, RECOVERY_ACTION, STUB_ON_PATH, UNCHECKED_GPU};
use crate::check::finding::{Action, Finding, Rule};
use crate::shared::nvml::Survey;
use crate::shared::visible::Unseen;
use crate::shared::{Driver, Exit, Problem};

/// What was seen of the machine.
#[derive(Default)]
pub struct Machine {
    /// Whether no GPU was hidden or left out. Otherwise a lost one may be some other job's.
    pub is_wholly_ours: bool,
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
    pub fn new(is_wholly_ours: bool) -> Self {
        let survey = Survey { absence: Some("NVML did not answer".into()), ..Survey::default() };
        Self { is_wholly_ours, survey, ..Self::default() }
    }

    /// Why some or all of the GPUs were not checked.
    pub fn problem(&self) -> Option<Problem> {
        let missing = self.unseen.as_ref().filter(|unseen| !unseen.is_mig_instance);
        let missing =
            missing.map(|unseen| Problem::new("no_such_gpu", Exit::NoGpu, &unseen.message));
        self.error.clone().or(missing)
    }

    pub fn judge(&self, policy: &Policy) -> Vec<Finding> {
        let errors = self.problem().into_iter().chain(self.nvml_failure.clone());
        let mut findings: Vec<_> = errors.map(|problem| Finding::of_error(&problem)).collect();
        // Where the GPUs could not be listed, the error says more than a count of 0 would.
        if let Some(expected) = policy.expected_gpus.filter(|_| self.driver.is_some()) {
            let rule = if self.visible > expected {
                Rule { action: Action::Configure, ..GPU_COUNT }
            } else {
                GPU_COUNT
            };
            let fact = format!(
                "the driver shows {} of the {expected} GPUs that are expected",
                self.visible
            );
            let (value, limit) = (Some(self.visible as f64), Some(expected as f64));
            findings.push(Finding {
                value,
                limit,
                ..rule.broken_if(self.visible != expected, fact)
            });
        }
        for (rule, count, fact) in [
            (GPU_LOST, self.survey.lost, "GPUs that the driver cannot reach"),
            (
                RECOVERY_ACTION,
                self.survey.in_need_of_reset,
                "GPUs that cannot be opened until they are reset",
            ),
        ] {
            if self.is_wholly_ours && count > 0 {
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
            findings.push(match &self.survey.absence {
                None => NVML.broken_if(false, "NVML answers"),
                Some(reason) => NVML.skipped(&format!("{reason}, so no GPU's health was checked")),
            });
        }
        policy.apply(findings)
    }
}
