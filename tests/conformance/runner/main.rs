//! Runs every case with each compiler's PTX for each target, on GPU 0 and on the CPU, and lists those that differ.

#[path = "../numbers.rs"]
mod numbers;
mod rows;
mod worker;

use std::error::Error;
use std::io::{BufRead, BufReader};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{channel, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};
use vecadd_conformance::PLANTED;
use worker::{cases, AGREES};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// The seed, and each build with its PTX.
const SUITE: (u64, &[(&str, &str)]) = include!(concat!(env!("OUT_DIR"), "/builds.rs"));
/// A worker's first case waits for the driver to compile all the PTX.
const PATIENCE: [Duration; 2] = [Duration::from_secs(900), Duration::from_secs(20)];

fn main() -> Result<ExitCode> {
    let (seed, builds) = SUITE;
    if let [_, build, first] = &Vec::from_iter(env::args())[..] {
        worker::run(seed, builds[build.parse::<usize>()?], first.parse()?)?;
        return Ok(ExitCode::SUCCESS);
    }
    if builds.is_empty() {
        return Err("this was built with no CONFORMANCE_SEED, and so has no PTX".into());
    }
    let jobs = (0..builds.len()).map(|build| thread::spawn(move || verdicts_with(build)));
    let mut has_passed = true;
    for (job, (build, _)) in Vec::from_iter(jobs).into_iter().zip(builds) {
        let verdicts = job.join().expect("a panic has been printed")?;
        has_passed &= report(build, &verdicts);
    }
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Starts a new worker after each case that faults or hangs.
fn verdicts_with(build: usize) -> Result<Vec<String>> {
    let (mut verdicts, count) = (Vec::new(), cases(SUITE.1[build].0).len());
    while verdicts.len() < count {
        let first = verdicts.len();
        let mut worker = Command::new(env::current_exe()?)
            .args([build, first].map(|number| number.to_string()))
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(worker.stdout.take().ok_or("the worker has no output")?);
        let (sender, lines) = channel();
        thread::spawn(move || output.lines().try_for_each(|line| sender.send(line)));
        loop {
            match lines.recv_timeout(PATIENCE[usize::from(verdicts.len() > first)]) {
                Ok(line) => verdicts.push(line?),
                Err(RecvTimeoutError::Timeout) => {
                    verdicts.push("it does not end".into());
                    break worker.kill()?;
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        let status = worker.wait()?;
        if verdicts.len() == first {
            return Err(format!("a worker ended with {status} before its first case").into());
        }
    }
    Ok(verdicts)
}

/// Says whether all is as it should be.
fn report(build: &str, verdicts: &[String]) -> bool {
    let title = format!("seed {}, {build}", SUITE.0);
    let (planted, mut failures) = (PLANTED.cases.len(), 0);
    for (place, (case, verdict)) in cases(build).iter().zip(verdicts).enumerate() {
        let is_planted = place < planted;
        if is_planted == (verdict == AGREES) {
            let verdict = if is_planted { "this planted difference was missed" } else { verdict };
            let source = Vec::from_iter(case.source.split_whitespace()).join(" ");
            println!("{title}, {}: {source}\n    {verdict}", case.name);
            failures += 1;
        }
    }
    println!("{title}: {failures} of {} cases failed", verdicts.len() - planted);
    failures == 0
}
