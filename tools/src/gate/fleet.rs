//! Checks every GPU at once, each in a worker of its own.

use super::protocol::{Job, Message, Settings};
use super::report::{CheckReport, GpuReport};
use super::supervisor;
use crate::problem::{Exit, Problem};
use crate::progress::Progress;
use crate::visible;
use std::process::Command;
use std::time::{Duration, Instant};

pub struct Gate<'a> {
    /// One GPU, in place of all the visible ones.
    pub only: Option<usize>,
    pub settings: Settings,
    pub timeout: Duration,
    /// Makes the command of a process that calls [`serve`](super::serve) on its standard streams.
    pub worker: &'a (dyn Fn() -> std::io::Result<Command> + Sync),
}

impl Gate<'_> {
    /// It fails only if the GPUs cannot even be listed.
    pub fn check(&self, progress: &dyn Progress) -> Result<CheckReport, Problem> {
        let Self { only, ref settings, timeout, worker } = *self;
        let (mut driver, mut ordinals) = (None, Vec::new());
        supervisor::run(worker(), &Job::List { only }, timeout, |message| {
            if let Message::Found { driver: found, ordinals: visible } = message {
                (driver, ordinals) = (Some(found), visible);
            }
        })?;

        let soaking = settings.soak.map(|soak| progress.begin(soak.as_secs()));
        soaking.iter().for_each(|task| task.describe("soaking".into()));
        let check_gpu = |ordinal: usize| {
            let (mut report, start) = (GpuReport::new(ordinal), Instant::now());
            let job = Job::Check { ordinal, settings: settings.clone() };
            let ended = supervisor::run(worker(), &job, timeout, |message| {
                soaking.iter().for_each(|task| task.reach(start.elapsed().as_secs()));
                report.note(message);
            });
            report.finish(ended.err(), start.elapsed())
        };
        let gpus = std::thread::scope(|scope| {
            let spawn = |&ordinal: &usize| {
                (
                    ordinal,
                    std::thread::Builder::new().spawn_scoped(scope, move || check_gpu(ordinal)),
                )
            };
            let threads: Vec<_> = ordinals.iter().map(spawn).collect();
            let reports = threads.into_iter().map(|(ordinal, thread)| match thread {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(_) => check_gpu(ordinal),
            });
            reports.collect()
        });
        let unseen = visible::unseen_gpus(ordinals.len()).filter(|_| only.is_none());
        let error = unseen.map(|message| Problem::new("no_such_gpu", Exit::NoGpu, message));
        Ok(CheckReport::new(driver, gpus, error))
    }
}
