//! Runs one child process, and outlives its hang or crash.

use super::protocol::{Job, Message, Order};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};
use vecadd_arrays::{Exit, Problem};
use vecadd_platform::with_system_log;

/// A process stuck in the driver may not die even when killed, so it is not waited for longer.
const REAPING_TIME: Duration = Duration::from_secs(2);

/// How children are made, and how long each may take.
#[derive(Clone, Copy)]
pub struct Spawner<'a> {
    pub command: &'a (dyn Fn() -> io::Result<Command> + Sync),
    pub timeout: Duration,
}

/// A child. Dropping this kills it.
pub struct Process {
    child: Child,
    input: Sender<String>,
    lines: Receiver<String>,
    /// What to blame if nothing more is heard.
    step: String,
    stray_output: String,
    timeout: Duration,
    /// Only the time in which we wait for it counts, since otherwise it may be waiting for us.
    waited: Duration,
}

impl Spawner<'_> {
    pub fn start(self, job: &Job) -> Result<Process, Problem> {
        self.spawn(job).map_err(|error| {
            Problem::new("system", Exit::Failed, format!("cannot start a worker: {error}"))
        })
    }

    /// Both of the child's outputs come to us. If it held the CI job's own, a child that cannot be
    /// killed would keep the job waiting.
    fn spawn(self, job: &Job) -> io::Result<Process> {
        let ((output, writer), (reader, mut to_child)) = (io::pipe()?, io::pipe()?);
        let ((input, orders), (sender, lines)) = (mpsc::channel::<String>(), mpsc::channel());
        // A child that dies before it has read its input shows as the end of its output.
        thread::Builder::new()
            .spawn(move || orders.iter().try_for_each(|line| writeln!(to_child, "{line}")))?;
        thread::Builder::new().spawn(move || {
            let mut lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        })?;
        let _ = input.send(serde_json::to_string(job)?);
        let child = (self.command)()?
            .stdin(Stdio::from(reader))
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let step = match job {
            Job::Survey | Job::Monitor(_) => "asking NVML",
            Job::List { .. } | Job::Check { .. } => "starting the driver",
        };
        Ok(Process {
            child,
            input,
            lines,
            step: step.into(),
            stray_output: String::new(),
            timeout: self.timeout,
            waited: Duration::ZERO,
        })
    }
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn order(&mut self, order: Order) {
        let _ = serde_json::to_string(&order).map(|line| self.input.send(line));
    }

    /// The next message. It is `None` only if the child said that it ended well, and did.
    pub fn next(&mut self) -> Result<Option<Message>, Problem> {
        loop {
            let start = Instant::now();
            let line = self.lines.recv_timeout(self.timeout.saturating_sub(self.waited));
            self.waited += start.elapsed();
            let line =
                line.map_err(|silence| self.failure(silence == RecvTimeoutError::Timeout))?;
            match serde_json::from_str(&line) {
                Ok(Message::Ended(problem)) => return self.end(problem).map(|()| None),
                Ok(Message::Started(step)) => self.step = step,
                Ok(message) => {
                    if matches!(message, Message::Alive | Message::Sampled(_)) {
                        self.waited = Duration::ZERO;
                    }
                    return Ok(Some(message));
                }
                Err(_) if !line.is_empty() && self.stray_output.len() < 2000 => {
                    self.stray_output += &format!("\n  {line}")
                }
                Err(_) => {}
            }
        }
    }

    /// For a job that has one answer.
    pub fn answer(mut self) -> Result<Message, Problem> {
        match (self.next()?, self.next()?) {
            (Some(answer), None) => Ok(answer),
            _ => Err(self.failure(false)),
        }
    }

    fn end(&mut self, problem: Option<Problem>) -> Result<(), Problem> {
        if let Some(problem) = problem {
            self.wait(REAPING_TIME);
            return Err(problem);
        }
        self.step = "unloading the driver".into();
        match self.wait(self.timeout) {
            Some(status) if status.success() => Ok(()),
            status => Err(self.failure(status.is_none())),
        }
    }

    fn failure(&mut self, has_timed_out: bool) -> Problem {
        if has_timed_out {
            let (timeout, step) = (humantime::format_duration(self.timeout), &self.step);
            let fix = with_system_log!(
                "if the GPU is only slow or shared, raise --timeout; if it is hung, "
            );
            return Problem::new(
                "timeout",
                Exit::Failed,
                format!("timed out after {timeout}, in: {step}\n  {fix}"),
            );
        }
        let status =
            self.wait(REAPING_TIME).map_or("no status".into(), |status| status.to_string());
        let Self { step, stray_output, .. } = self;
        Problem::new(
            "crash",
            Exit::Failed,
            format!("the worker ended early ({status}), in: {step}{stray_output}"),
        )
    }

    fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        while start.elapsed() < patience {
            if let Ok(Some(status)) = self.child.try_wait() {
                return Some(status);
            }
            thread::sleep(Duration::from_millis(2));
        }
        None
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        self.wait(REAPING_TIME);
    }
}
