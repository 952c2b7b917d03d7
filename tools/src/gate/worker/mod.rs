//! The process that calls the driver for `check`. It reads a job and writes messages.

use super::protocol::{Figures, Flaw, Job, Message, Settings, Test};
use super::{bandwidth, chain, soak, sums, transfers};
use crate::identity::{Driver, Identity};
use crate::problem::{Exit, Problem};
use crate::visible;
use anyhow::Result;
use std::io::{Read, Write};
use std::time::Instant;
use vecadd_host::internal::{Dtype, gpu_info};
use vecadd_host::{Gpu, with_dtype};

/// Opens a GPU, with this PTX in place of the embedded kernels if there is one.
type Open<'a> = &'a dyn Fn(usize, Option<&str>) -> vecadd_host::Result<Gpu>;

/// Reads one job from `input`, does it, and writes its messages to `output`.
pub fn serve(input: &mut dyn Read, output: &mut dyn Write, open: Open) -> Exit {
    // SAFETY: only asks the kernel to kill this process if the supervisor goes.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
    let mut worker = Worker { output };
    let worked =
        serde_json::from_reader(input).map_err(anyhow::Error::from).and_then(|job| match job {
            Job::List { only } => {
                let ordinals = visible::ordinals(only)?;
                worker.send(&Message::Found { driver: Driver::describe()?, ordinals })
            }
            Job::Check { ordinal, settings } => worker.check(ordinal, &settings, open),
        });
    let problem = worked.err().map(|error| match Problem::from(&error) {
        // No size here was the user's choice, so too little memory is the machine's failure.
        problem if problem.kind == "out_of_memory" => {
            Problem { exit_code: Exit::Failed, ..problem }
        }
        problem => problem,
    });
    worker.send(&Message::Ended(problem)).map_or(Exit::Failed, |()| Exit::Success)
}

struct Worker<'a> {
    output: &'a mut dyn Write,
}

impl Worker<'_> {
    /// Starts on a line of its own, whatever a kernel or the driver may have printed.
    fn send(&mut self, message: &Message) -> Result<()> {
        writeln!(self.output, "\n{}", serde_json::to_string(message)?)?;
        Ok(self.output.flush()?)
    }

    fn test(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result<Option<Flaw>>,
    ) -> Result<()> {
        self.send(&Message::Started(name.into()))?;
        let start = Instant::now();
        let failure = work(self)?;
        let seconds = start.elapsed().as_secs_f64();
        self.send(&Message::Finished(Test {
            name: name.into(),
            passed: failure.is_none(),
            seconds,
            failure,
        }))
    }

    fn check(&mut self, ordinal: usize, settings: &Settings, open: Open) -> Result<()> {
        let identity = Identity::from(&gpu_info(ordinal)?);
        self.send(&Message::Identified(identity.clone()))?;
        let floor_gb_per_s = settings.floor.map(|floor| floor.gb_per_s(&identity)).transpose()?;
        self.send(&Message::Started("opening the GPU".into()))?;
        let gpu = &open(ordinal, settings.ptx.as_deref())?;

        // First, since every other test relies on transfers.
        self.test("transfers both ways", |_| transfers::round_trips(gpu))?;
        for dtype in Dtype::ALL {
            for (name, cases) in sums::suites(gpu, dtype) {
                self.test(&name, |_| with_dtype!(dtype, T => sums::check::<T>(gpu, &cases)))?;
            }
        }
        self.test("a chain of adds", |_| chain::check(gpu))?;
        self.test("adds of host memory", |_| transfers::host_adds(gpu))?;

        let mut figures = Figures { floor_gb_per_s, ..Figures::default() };
        self.test("memory bandwidth", |_| bandwidth::of_memory(gpu, &identity, &mut figures))?;
        self.send(&Message::Measured(figures.clone()))?;
        self.test("link bandwidth", |_| bandwidth::of_link(gpu, &mut figures))?;
        self.send(&Message::Measured(figures.clone()))?;
        if let Some(duration) = settings.soak {
            self.test("soak", |worker| {
                soak::run(gpu, duration, &mut figures, || worker.send(&Message::Alive))
            })?;
            self.send(&Message::Measured(figures))?;
        }
        self.send(&Message::Started("closing the GPU".into()))?;
        Ok(gpu.synchronize()?)
    }
}
