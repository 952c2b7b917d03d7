//! Supervises one GPU's worker: gives it its turn on the link, and has NVML sampled while it works.

use super::figures::{Figures, Memory, Period, Test};
use super::monitor::{Monitor, Readings};
use super::process::Spawner;
use super::protocol::{Job, Load, Message, Order, Settings};
use crate::shared::Identity;
use crate::shared::nvml::Sample;
use std::mem;
use std::sync::RwLock;
use std::time::{Duration, Instant};
use vecadd_arrays::{Problem, Task};

const TIME_BETWEEN_SAMPLES: Duration = Duration::from_millis(100);

/// All that was seen of one GPU, before it is judged.
#[derive(Default)]
pub struct Observations {
    pub ordinal: usize,
    pub identity: Option<Identity>,
    pub memory: Memory,
    pub tests: Vec<Test>,
    pub figures: Figures,
    /// Why the link's speed was not measured.
    pub pinning_failure: Option<String>,
    pub nvml: Readings,
    pub under_memory_load: Option<Sample>,
    pub under_link_load: Option<Sample>,
    /// The soak so far, which is kept even if the worker then dies.
    pub timeline: Vec<Period>,
    /// Why the tests stopped short.
    pub error: Option<Problem>,
    pub seconds: f64,
}

pub struct Supervisor<'a> {
    pub spawner: Spawner<'a>,
    pub settings: &'a Settings,
    /// Why NVML is not to be asked.
    pub without_nvml: Option<&'a str>,
    /// GPUs may share a link. So all share this lock for their first tests, and each then has it alone
    /// to measure its link.
    pub links: &'a RwLock<()>,
    pub soak_progress: Option<&'a dyn Task>,
}

impl Supervisor<'_> {
    pub fn check(&self, ordinal: usize) -> Observations {
        let (start, mut seen) =
            (Instant::now(), Observations { ordinal, ..Observations::default() });
        let mut monitor =
            Monitor::absent(self.without_nvml.unwrap_or("CUDA did not say which card it is"));
        seen.error = self.follow_worker(&mut seen, &mut monitor).err();
        seen.nvml = monitor.finish();
        if let Some(soak) = &mut seen.figures.soak {
            soak.timeline.clone_from(&seen.timeline);
        }
        Observations { seconds: start.elapsed().as_secs_f64(), ..seen }
    }

    fn follow_worker(&self, seen: &mut Observations, monitor: &mut Monitor) -> Result<(), Problem> {
        let (mut shared_link, mut own_link) = (Some(self.links.read()), None);
        let mut worker = self
            .spawner
            .start(&Job::Check { ordinal: seen.ordinal, settings: self.settings.clone() })?;
        let (mut samples, mut sampled_at) = (Vec::new(), Instant::now());
        while let Some(message) = worker.next()? {
            match message {
                Message::Identified(identity, memory) => {
                    if self.without_nvml.is_none() {
                        *monitor = Monitor::start(self.spawner, &identity, worker.id());
                    }
                    (seen.identity, seen.memory) = (Some(identity), memory);
                    worker.order(Order::Proceed);
                }
                Message::Loaded(load) => {
                    let place = if load == Load::Link {
                        &mut seen.under_link_load
                    } else {
                        &mut seen.under_memory_load
                    };
                    *place = monitor.sample();
                    worker.order(Order::Proceed);
                }
                Message::WantsLink => {
                    drop(shared_link.take());
                    own_link = Some(self.links.write());
                    worker.order(Order::Proceed);
                }
                Message::DoneWithLink => drop(own_link.take()),
                Message::Alive if sampled_at.elapsed() >= TIME_BETWEEN_SAMPLES => {
                    samples.extend(monitor.sample());
                    sampled_at = Instant::now();
                }
                Message::Soaked(period) => {
                    samples.extend(monitor.sample());
                    self.soak_progress.inspect(|task| task.reach(period.seconds as u64));
                    seen.timeline.push(Period {
                        sensors: Sample::summary(&mem::take(&mut samples)),
                        ..period
                    });
                }
                Message::Finished(test) => seen.tests.push(test),
                Message::Measured(figures) => seen.figures = figures,
                Message::CannotPin(reason) => seen.pinning_failure = Some(reason),
                _ => {}
            }
        }
        Ok(())
    }
}
