//! What passes between `check` and its child processes, as lines of JSON.
//!
//! A child reads one [`Job`], and after it [`Order`]s. It writes [`Message`]s.

use super::figures::{Figures, Memory, Period, Test};
use super::floor::Floor;
use crate::shared::nvml::{Health, Sample, Survey};
use crate::shared::{Driver, Identity};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::io::{BufRead, Write};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;
use vecadd_arrays::Problem;

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Asks CUDA which GPUs there are.
    List { only: Option<usize> },
    /// Asks NVML about the machine.
    Survey,
    /// Tests one GPU.
    Check { ordinal: usize, settings: Settings },
    /// Asks NVML about one GPU, while it is tested.
    Monitor(Identity),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub ptx: Option<String>,
    pub floor: Option<Floor>,
    pub soak: Option<Duration>,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// To a child that waits: go on. A monitor answers it with a sample.
    Proceed,
    /// To a monitor: read the health again, and end.
    Finish,
}

/// The part of a GPU that is being worked.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Load {
    Memory,
    Link,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    Found {
        driver: Driver,
        ordinals: Vec<usize>,
        visible: usize,
    },
    Surveyed(Survey),
    /// Or why NVML cannot say.
    Inspected(Result<Health, String>),
    Sampled(Sample),

    /// The child has not opened the GPU yet, and waits for an order.
    Identified(Identity, Memory),
    /// Names the step to blame if nothing more is heard.
    Started(String),
    Finished(Test),
    Measured(Figures),
    /// The child keeps up this load until it gets an order.
    Loaded(Load),
    /// The child waits for an order, which comes when no other GPU uses its link.
    WantsLink,
    DoneWithLink,
    /// Why the link's speed was not measured.
    CannotPin(String),
    /// The soak is making progress.
    Alive,
    Soaked(Period),

    /// The last message, sent once the GPU has been closed. Nothing passes without it.
    Ended(Option<Problem>),
}

/// A child's end of the conversation.
pub struct Parent<'a> {
    output: &'a mut dyn Write,
    lines: Receiver<String>,
}

impl<'a> Parent<'a> {
    pub fn new(input: impl BufRead + Send + 'static, output: &'a mut dyn Write) -> Self {
        let (sender, lines) = mpsc::channel();
        let read =
            move || input.lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        let _if_it_fails_nothing_is_received = std::thread::Builder::new().spawn(read);
        Self { output, lines }
    }

    /// Starts on a line of its own, whatever a kernel or the driver may have printed.
    pub fn send(&mut self, message: &Message) -> Result<()> {
        writeln!(self.output, "\n{}", serde_json::to_string(message)?)?;
        Ok(self.output.flush()?)
    }

    pub fn receive<T: for<'de> Deserialize<'de>>(&mut self) -> Result<T> {
        Ok(serde_json::from_str(&self.lines.recv().context("waiting for the parent process")?)?)
    }

    /// Sends a message, and waits for the order to go on.
    pub fn ask(&mut self, message: &Message) -> Result<()> {
        self.send(message)?;
        self.receive::<Order>().map(drop)
    }

    /// Repeats `work` while the parent takes a sample.
    pub fn show_load(
        &mut self,
        load: Load,
        mut work: impl FnMut() -> vecadd_host::Result<()>,
    ) -> Result<()> {
        self.send(&Message::Loaded(load))?;
        while self.lines.try_recv() == Err(TryRecvError::Empty) {
            work()?;
        }
        Ok(())
    }
}
