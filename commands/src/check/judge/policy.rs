//! What the user asks of the GPUs.

use super::rules;
use crate::check::finding::{Action, Finding, Status};
use crate::check::floor::Floor;
use vecadd_arrays::Exit;

#[derive(Clone, Default)]
pub struct Policy {
    /// Whether a warning fails.
    pub is_strict: bool,
    /// Kinds of warning that are normal on this machine.
    pub allowed: Vec<String>,
    /// Kinds of check that may not be skipped.
    pub required: Vec<String>,
    pub expected_gpus: Option<usize>,
    pub link_floor: Option<Floor>,
}

pub fn all_kinds() -> impl Iterator<Item = &'static str> {
    rules::ALL.iter().map(|rule| rule.kind)
}

/// The kinds that can be allowed.
pub fn warning_kinds() -> impl Iterator<Item = &'static str> {
    rules::ALL.iter().filter(|rule| rule.exit == Exit::Success).map(|rule| rule.kind)
}

impl Policy {
    pub fn requires(&self, kind: &str) -> bool {
        self.required.iter().any(|required| required == kind)
    }

    /// Settles what each skip and each warning costs, and puts the gravest findings first.
    pub(super) fn apply(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        for skip in
            findings.iter_mut().filter(|it| it.status == Status::Skip && self.requires(&it.kind))
        {
            skip.message = format!("--require asks for it, but {}", skip.message);
            (skip.status, skip.exit) = (Status::Fail, Exit::Failed);
            skip.action = Some(Action::Configure);
        }
        for warning in findings.iter_mut().filter(|finding| finding.status == Status::Warn) {
            if self.allowed.contains(&warning.kind) {
                let fact = warning.message.lines().next().unwrap_or_default();
                warning.message = format!("{fact}, which --allow accepts");
                (warning.status, warning.action) = (Status::Pass, None);
            } else if self.is_strict {
                warning.exit = Exit::Wrong;
            }
        }
        findings.sort_by_key(|finding| finding.status);
        merge_kinds(findings)
    }
}

/// Reports tell findings apart by their kind, so the gravest of a kind takes in any others.
fn merge_kinds(findings: Vec<Finding>) -> Vec<Finding> {
    let mut merged: Vec<Finding> = Vec::new();
    for finding in findings {
        match merged.iter_mut().find(|first| first.kind == finding.kind) {
            Some(first) => first.message += &format!("\n  {}", finding.message),
            None => merged.push(finding),
        }
    }
    merged
}
