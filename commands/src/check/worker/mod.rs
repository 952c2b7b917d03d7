//! The child processes of `check`, and above all the one that tests a GPU.

mod bandwidth;
mod chain;
mod patterns;
mod soak;
mod sums;
mod transfers;

use super::figures::{Figures, Flaw, Memory, Test};
use super::monitor;
use super::protocol::{Job, Message, Parent, Settings};
use crate::shared::{Driver, Identity, nvml, visible};
use anyhow::Result;
use std::io::{BufRead, Write};
use std::sync::OnceLock;
use std::time::Instant;
use vecadd_arrays::{Exit, Problem, bad_input};
use vecadd_host::base::for_each_chunk;
use vecadd_host::driver::gpu_info;
use vecadd_host::element::Dtype;
use vecadd_host::probe::always_forwards;
use vecadd_host::{Gpu, gpu_count};

/// Opens a GPU, with this PTX in place of the embedded kernels if there is one.
type Open<'a> = &'a dyn Fn(usize, Option<&str>) -> vecadd_host::Result<Gpu>;

/// Reads one job from `input`, does it, and writes its messages to `output`.
pub fn serve(input: impl BufRead + Send + 'static, output: &mut dyn Write, open: Open) -> Exit {
    vecadd_platform::process::end_with_parent();
    let parent = &mut Parent::new(input, output);
    let worked = parent.receive().and_then(|job| match job {
        Job::List { only } => {
            let ordinals = visible::ordinals(only)?;
            parent.send(&Message::Found {
                driver: Driver::by_cuda_alone()?,
                ordinals,
                visible: gpu_count()?,
            })
        }
        Job::Survey => parent.send(&Message::Surveyed(nvml::survey())),
        Job::Monitor(gpu) => monitor::serve(parent, &gpu),
        Job::Check { ordinal, settings } => check(parent, ordinal, &settings, open),
    });
    let problem = worked.err().map(|error| match Problem::from(&error) {
        // No size here was the user's choice, so too little memory is the machine's failure.
        problem if problem.kind == "out_of_memory" => {
            Problem { exit_code: Exit::Failed, ..problem }
        }
        problem => problem,
    });
    parent.send(&Message::Ended(problem)).map_or(Exit::Failed, |()| Exit::Success)
}

fn test(
    parent: &mut Parent,
    name: &str,
    work: impl FnOnce(&mut Parent) -> Result<Option<Flaw>>,
) -> Result<()> {
    parent.send(&Message::Started(name.into()))?;
    let finished = timed(name, || work(parent))?;
    parent.send(&Message::Finished(finished))
}

fn timed(name: &str, work: impl FnOnce() -> Result<Option<Flaw>>) -> Result<Test> {
    let start = Instant::now();
    let failure = work()?;
    let seconds = start.elapsed().as_secs_f64();
    Ok(Test { name: name.into(), passed: failure.is_none(), seconds, failure })
}

/// Most of their time goes on making and checking data, so the cores share out the types.
fn adds(gpu: &Gpu) -> impl Iterator<Item = Result<Test>> {
    let of_type = |dtype| {
        let suites = sums::suites(gpu, dtype);
        let random = match sums::random_inputs(dtype, &suites) {
            Ok(random) => random,
            Err(error) => return vec![Err(error)],
        };
        let run = |(name, cases): &(String, Vec<_>)| {
            timed(name, || sums::check(gpu, dtype, cases, &random))
        };
        suites.iter().map(run).collect()
    };
    let outcomes = Dtype::ALL.map(|_| OnceLock::new());
    for_each_chunk(outcomes.len(), 1, &|types| {
        outcomes[types.start].get_or_init(|| of_type(Dtype::ALL[types.start]));
    });
    outcomes.into_iter().filter_map(OnceLock::into_inner).flatten()
}

fn check(parent: &mut Parent, ordinal: usize, settings: &Settings, open: Open) -> Result<()> {
    let info = gpu_info(ordinal)?;
    let identity = Identity::from(&info);
    let memory = Memory {
        bytes: info.total_memory,
        bus_bits: info.memory_bus_bits,
        has_ecc: info.has_ecc,
        is_the_hosts: info.is_integrated,
        is_partitioned: info.is_mig,
    };
    parent.ask(&Message::Identified(identity.clone(), memory))?;
    let no_peak = || {
        bad_input!(
            "the peak bandwidth of {} is not known\n  give --min-bandwidth in GB/s",
            identity.name
        )
    };
    let floor_gb_per_s = settings
        .floor
        .map(|floor| floor.gb_per_s(identity.peak_gb_per_s).ok_or_else(no_peak))
        .transpose()?;
    parent.send(&Message::Started("opening the GPU".into()))?;
    let gpu = &open(ordinal, settings.ptx.as_deref())?;

    // First, since every other test relies on transfers.
    test(parent, "transfers both ways", |_| transfers::round_trips(gpu))?;
    parent.send(&Message::Started("the adds of every type".into()))?;
    let (finished, failed): (Vec<_>, Vec<_>) = adds(gpu).partition(Result::is_ok);
    for outcome in finished.into_iter().chain(failed) {
        parent.send(&Message::Finished(outcome?))?;
    }
    test(parent, "a chain of adds", |_| chain::check(gpu))?;
    test(parent, "adds of host memory", |_| transfers::host_adds(gpu))?;

    // The speeds must be the memory's own, with no help from the L2.
    let gpu = &always_forwards(gpu);
    let mut figures = Figures { floor_gb_per_s, ..Figures::default() };
    test(parent, "memory bandwidth", |parent| {
        bandwidth::of_memory(gpu, &identity, &mut figures, parent)
    })?;
    parent.send(&Message::Measured(figures.clone()))?;
    test(parent, "link bandwidth", |parent| bandwidth::of_link(gpu, &mut figures, parent))?;
    parent.send(&Message::Measured(figures.clone()))?;
    if let Some(duration) = settings.soak {
        test(parent, "soak", |parent| soak::run(gpu, memory, duration, &mut figures, parent))?;
        parent.send(&Message::Measured(figures))?;
    }
    parent.send(&Message::Started("closing the GPU".into()))?;
    Ok(gpu.synchronize()?)
}
