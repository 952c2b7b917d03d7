//! Runs one worker process, and outlives its hang or crash.

use super::protocol::{Job, Message};
use crate::problem::{Exit, Problem};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// A process stuck in the driver may not die even when killed, so it is not waited for longer.
const REAPING_TIME: Duration = Duration::from_secs(2);

/// Passes on each of the worker's messages. Succeeds only if it said that it ended well, and did.
pub fn run(
    worker: io::Result<Command>,
    job: &Job,
    timeout: Duration,
    mut on_message: impl FnMut(Message),
) -> Result<(), Problem> {
    let (mut child, lines) = worker.and_then(|worker| spawn(worker, job)).map_err(|error| {
        Problem::new("system", Exit::Failed, format!("cannot start a worker: {error}"))
    })?;
    let (mut step, mut stray_output) = (String::from("starting the driver"), String::new());
    let mut since = Instant::now();
    let has_timed_out = loop {
        match lines.recv_timeout(timeout.saturating_sub(since.elapsed())) {
            Err(silence) => break silence == RecvTimeoutError::Timeout,
            Ok(line) => match serde_json::from_str(&line) {
                Ok(Message::Ended(Some(problem))) => {
                    reap(&mut child, false);
                    return Err(problem);
                }
                Ok(Message::Ended(None)) => {
                    step = "unloading the driver".into();
                    match wait(&mut child, timeout) {
                        Some(status) if status.success() => return Ok(()),
                        status => break status.is_none(),
                    }
                }
                Ok(message) => {
                    match &message {
                        Message::Started(name) => step.clone_from(name),
                        Message::Alive => since = Instant::now(),
                        _ => {}
                    }
                    on_message(message);
                }
                Err(_) if !line.is_empty() && stray_output.len() < 2000 => {
                    stray_output += &format!("\n  {line}")
                }
                Err(_) => {}
            },
        }
    };
    let status = reap(&mut child, has_timed_out);
    Err(if has_timed_out {
        let timeout = humantime::format_duration(timeout);
        let fix = "if the GPU is only slow or shared, raise --timeout; if it is hung, look for Xid lines in dmesg";
        Problem::new(
            "timeout",
            Exit::Failed,
            format!("timed out after {timeout}, in: {step}\n  {fix}"),
        )
    } else {
        let status = status.map_or("no status".into(), |status| status.to_string());
        Problem::new(
            "crash",
            Exit::Failed,
            format!("the worker ended early ({status}), in: {step}{stray_output}"),
        )
    })
}

/// Both of the worker's outputs come to us. If it held the CI job's own, a worker that cannot be
/// killed would keep the job waiting.
fn spawn(mut worker: Command, job: &Job) -> io::Result<(Child, Receiver<String>)> {
    let (job, (output, writer)) = (serde_json::to_vec(job)?, io::pipe()?);
    let mut child =
        worker.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    let (input, (sender, lines)) = (child.stdin.take(), mpsc::channel());
    thread::Builder::new().spawn(move || {
        // A worker that dies before it has read its job shows as the end of its output.
        let _ = input.map(|mut input| input.write_all(&job));
        let mut lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
    })?;
    Ok((child, lines))
}

fn reap(child: &mut Child, kill_first: bool) -> Option<ExitStatus> {
    if kill_first {
        let _ = child.kill();
    }
    let status = wait(child, REAPING_TIME);
    let _ = child.kill();
    status
}

fn wait(child: &mut Child, patience: Duration) -> Option<ExitStatus> {
    let start = Instant::now();
    while start.elapsed() < patience {
        if let Ok(Some(status)) = child.try_wait() {
            return Some(status);
        }
        thread::sleep(Duration::from_millis(2));
    }
    None
}
