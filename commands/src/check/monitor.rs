//! Both ends of the child process that asks NVML about one GPU.

use super::process::{Process, Spawner};
use super::protocol::{Job, Message, Order, Parent};
use crate::shared::Identity;
use crate::shared::nvml::{self, Card, Health, Inspector, Sample};
use anyhow::Result;
use vecadd_arrays::Problem;

/// The child's whole work.
pub fn serve(parent: &mut Parent, gpu: &Identity) -> Result<()> {
    let (nvml, card) = match nvml::start()
        .map(|nvml| (nvml, Card::find(nvml, &gpu.uuid, &gpu.pci_address)))
    {
        Ok((nvml, Ok(card))) => (nvml, card),
        Ok((_, Err(error))) => return parent.send(&Message::Inspected(Health::of_failure(error))),
        Err(reason) => return parent.send(&Message::Inspected(Err(reason))),
    };
    let mut inspector = Inspector::start(nvml, card);
    parent.send(&Message::Inspected(Ok(inspector.health().clone())))?;
    while let Order::Proceed = parent.receive()? {
        parent.send(&Message::Sampled(inspector.sample()))?;
    }
    parent.send(&Message::Inspected(Ok(inspector.finish().clone())))
}

/// What NVML said of a GPU.
#[derive(Default)]
pub struct Readings {
    pub before: Option<Health>,
    pub after: Option<Health>,
    /// Why there is no `before`, or no `after`.
    pub gap: String,
    /// Why NVML would not open the card.
    pub refusal: Option<String>,
    /// How NVML hung or crashed.
    pub failure: Option<Problem>,
}

impl Readings {
    pub fn latest(&self) -> Option<&Health> {
        self.after.as_ref().or(self.before.as_ref())
    }

    /// Why an NVML that was asked, and did not hang or crash, said nothing of the card's health.
    pub fn silence(&self) -> Option<&str> {
        self.latest().map_or(self.refusal.as_deref(), Health::silence)
    }
}

/// The parent's handle on the child. When that has ended or failed, it gives no more samples.
pub struct Monitor {
    process: Option<Process>,
    readings: Readings,
}

impl Monitor {
    pub fn absent(reason: &str) -> Self {
        Self { process: None, readings: Readings { gap: reason.into(), ..Readings::default() } }
    }

    /// Returns once the first reading is made. `tester` is the process that will open the GPU.
    pub fn start(spawner: Spawner, gpu: &Identity, tester: u32) -> Self {
        let mut monitor = Self::absent("NVML stopped answering");
        match spawner.start(&Job::Monitor(gpu.clone())) {
            Ok(process) => monitor.process = Some(process),
            Err(problem) => monitor.readings.failure = Some(problem),
        }
        let ours =
            [Some(tester), Some(std::process::id()), monitor.process.as_ref().map(Process::id)];
        monitor.readings.before = monitor.next_health();
        let processes =
            monitor.readings.before.as_mut().and_then(|health| health.other_processes.as_mut());
        processes.into_iter().for_each(|ids| ids.retain(|&id| !ours.contains(&Some(id))));
        monitor
    }

    pub fn sample(&mut self) -> Option<Sample> {
        self.process.as_mut()?.order(Order::Proceed);
        if let Message::Sampled(sample) = self.next()? { Some(sample) } else { None }
    }

    pub fn finish(mut self) -> Readings {
        self.process.iter_mut().for_each(|process| process.order(Order::Finish));
        let other_processes =
            self.readings.before.as_ref().and_then(|health| health.other_processes.clone());
        self.readings.after = self.next_health().map(|health| Health { other_processes, ..health });
        while self.next().is_some() {}
        self.readings
    }

    fn next_health(&mut self) -> Option<Health> {
        let Message::Inspected(health) = self.next()? else { return None };
        health
            .map_err(|reason| self.readings.gap = self.readings.refusal.insert(reason).clone())
            .ok()
    }

    fn next(&mut self) -> Option<Message> {
        let message =
            self.process.as_mut()?.next().map_err(|problem| self.readings.failure = Some(problem));
        let message = message.ok().flatten();
        if message.is_none() {
            self.process = None;
        }
        message
    }
}
