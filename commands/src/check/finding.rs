//! The outcome of one check, and the rule that gives it.

use serde::Serialize;
use vecadd_arrays::{Exit, Problem};

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Fail,
    Warn,
    Skip,
    Pass,
}

/// What the machine's owner should do first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Retry,
    Reset,
    Reboot,
    Replace,
    Configure,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: String,
    pub status: Status,
    pub message: String,
    pub value: Option<f64>,
    pub limit: Option<f64>,
    /// Only a warning or a failure has one.
    pub action: Option<Action>,
    /// What it makes the command exit with.
    #[serde(skip)]
    pub exit: Exit,
    /// Whether it is an error that stopped the checks, and not the outcome of one.
    #[serde(skip)]
    pub is_error: bool,
}

impl Finding {
    pub fn is_alarm(&self) -> bool {
        self.status <= Status::Warn
    }

    pub(super) fn of_error(problem: &Problem) -> Self {
        let action = match problem.kind.as_str() {
            "ecc" | "timeout" => Action::Reset,
            "driver_mismatch" => Action::Reboot,
            "gpu_busy" | "crash" | "kernel_fault" | "driver" | "interrupted" | "system" => {
                Action::Retry
            }
            _ => Action::Configure,
        };
        let Problem { kind, message, exit_code: exit, .. } = problem.clone();
        Self {
            kind,
            status: Status::Fail,
            message,
            value: None,
            limit: None,
            action: Some(action),
            exit,
            is_error: true,
        }
    }
}

/// One check, and what it means to break it.
#[derive(Clone, Copy)]
pub struct Rule {
    pub kind: &'static str,
    /// What breaking it exits with. `Success` makes that a warning.
    pub exit: Exit,
    pub action: Action,
    pub advice: &'static str,
}

impl Rule {
    pub fn at_most(self, value: f64, limit: f64, fact: impl Into<String>) -> Finding {
        Finding { value: Some(value), limit: Some(limit), ..self.broken_if(value > limit, fact) }
    }

    pub fn at_least(self, value: f64, limit: f64, fact: impl Into<String>) -> Finding {
        Finding { value: Some(value), limit: Some(limit), ..self.broken_if(value < limit, fact) }
    }

    /// For a state that the GPU is in, or is not in. Its value is 1 or 0.
    pub fn never(self, is_so: bool, if_so: &str, if_not: &str) -> Finding {
        self.at_most(u8::from(is_so).into(), 0.0, if is_so { if_so } else { if_not })
    }

    pub fn skipped(self, reason: &str) -> Finding {
        Finding { status: Status::Skip, ..self.broken_if(false, reason) }
    }

    pub fn broken_if(self, is_broken: bool, fact: impl Into<String>) -> Finding {
        let (status, exit, message) = match (is_broken, self.exit) {
            (false, _) => (Status::Pass, Exit::Success, fact.into()),
            (true, exit) => (
                if exit == Exit::Success { Status::Warn } else { Status::Fail },
                exit,
                format!("{}\n  {}", fact.into(), self.advice),
            ),
        };
        let action = is_broken.then_some(self.action);
        Finding {
            kind: self.kind.into(),
            status,
            message,
            value: None,
            limit: None,
            action,
            exit,
            is_error: false,
        }
    }
}
