//! Checks every GPU at once.

use super::judge::{Machine, Policy, Scope};
use super::process::Spawner;
use super::protocol::{Job, Message, Settings};
use super::report::CheckReport;
use super::supervisor::Supervisor;
use crate::shared::threads::map_on_threads;
use crate::shared::visible;
use std::process::Command;
use std::sync::RwLock;
use std::time::Duration;
use vecadd_arrays::{Exit, Name, Problem, Progress, host_memory, units};

/// About what a GPU's two processes take, most of it for the driver.
const HOST_BYTES_A_GPU: u128 = 450 << 20;

pub struct Gate<'a> {
    /// What the reports call the machine, if not by its own name.
    pub host: Option<Name>,
    /// One GPU, in place of all the visible ones.
    pub only: Option<usize>,
    /// Whether `VECADD_DEVICE` chose that one, perhaps for some other command.
    pub is_chosen_by_environment: bool,
    pub settings: Settings,
    pub policy: Policy,
    pub timeout: Duration,
    /// Makes the command of a process that calls [`serve`](super::serve) on its standard streams.
    pub worker: &'a (dyn Fn() -> std::io::Result<Command> + Sync),
}

impl Gate<'_> {
    pub fn check(&self, progress: &dyn Progress) -> CheckReport {
        let spawner = Spawner { command: self.worker, timeout: self.timeout };
        let mut machine = Machine::new(match self.only {
            None => Scope::Visible,
            Some(_) if self.is_chosen_by_environment => Scope::ByEnvironment,
            Some(_) => Scope::ByFlag,
        });
        (machine.host, machine.only) = (self.host.clone(), visible::choice(self.only));
        let [list, survey] =
            [Job::List { only: self.only }, Job::Survey].map(|job| spawner.start(&job));
        let mut ordinals = Vec::new();
        match list.and_then(|list| list.answer()) {
            Ok(Message::Found { driver, ordinals: found, visible }) => {
                (machine.driver, machine.visible, ordinals) = (Some(driver), visible, found)
            }
            other => machine.error = other.err(),
        }
        match survey.and_then(|survey| survey.answer()) {
            Ok(Message::Surveyed(survey)) => machine.survey = survey,
            other => machine.nvml_failure = other.err(),
        }
        if let Err(shortage) = require_host_memory(ordinals.len()) {
            (machine.error, ordinals) = (Some(shortage), Vec::new());
        }
        machine.unseen = visible::unseen_gpus(machine.visible)
            .filter(|_| self.only.is_none() && !ordinals.is_empty());

        let soaking = self.settings.soak.map(|soak| progress.begin(soak.as_secs()));
        soaking.iter().for_each(|task| task.describe("soaking".into()));
        let supervisor = Supervisor {
            spawner,
            settings: &self.settings,
            without_nvml: machine.survey.absence.as_deref(),
            links: &RwLock::new(()),
            soak_progress: soaking.as_deref(),
        };
        let gpus = map_on_threads(&ordinals, |&ordinal| supervisor.check(ordinal));
        CheckReport::new(machine, gpus, &self.settings, &self.policy)
    }
}

/// Otherwise the system would kill a worker, and a sound GPU would be blamed.
fn require_host_memory(gpus: usize) -> Result<(), Problem> {
    let (needed, free) = (gpus as u128 * HOST_BYTES_A_GPU, host_memory::available());
    if needed <= free {
        return Ok(());
    }
    let (needed, free) = (units::bytes(needed), units::bytes(free));
    let fix = "give the job more memory, or check one GPU at a time with --device N";
    let message =
        format!("checking {gpus} GPUs takes {needed} of host memory, and {free} is free\n  {fix}");
    Err(Problem::new("out_of_memory", Exit::Failed, message))
}
