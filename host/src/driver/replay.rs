//! Gives a stream's launches to the driver in batches, for as long as they repeat.
//!
//! Launches are first queued one by one, and are watched for a cycle. A few turns of that become a **batch**. From then on,
//! a launch that is the batch's next, to the last byte of its arguments, is only counted. When all have come, one graph
//! queues them. Any other launch, and any other use of the stream, first queues those that are held.
//!
//! So the stream gets exactly the work that it would have got, and only a launch that has succeeded before is ever held.

use super::chain::Chain;
use super::context::Context;
use super::kernel::{Call, Function, Words};
use crate::error::{Error, Result};
use cust::stream::Stream;
use std::sync::Arc;
use vecadd_device::Geometry;

/// Of a batch. With fewer, the graph's own launch costs more than its kernels.
const FEWEST_LAUNCHES: usize = 16;
/// Launches that are watched before they are forgotten. A cycle may be a quarter as long.
const MOST_WATCHED: usize = 2048;

/// A [`Call`] that owns its arguments, and keeps its kernel loaded.
#[derive(Debug)]
struct Kept {
    function: Arc<Function>,
    geometry: Geometry,
    words: Vec<u64>,
    starts: Vec<u8>,
    is_overlapped: bool,
}

impl Kept {
    fn of(Call { function, geometry, arguments, is_overlapped }: Call) -> Self {
        let (words, starts) = (arguments.all.to_vec(), arguments.starts.to_vec());
        Self { function: Arc::clone(function), geometry, words, starts, is_overlapped }
    }

    #[inline]
    fn call(&self) -> Call<'_> {
        let arguments = Words { all: &self.words, starts: &self.starts };
        Call {
            function: &self.function,
            geometry: self.geometry,
            arguments,
            is_overlapped: self.is_overlapped,
        }
    }
}

impl PartialEq for Kept {
    fn eq(&self, other: &Self) -> bool {
        self.call() == other.call()
    }
}

#[derive(Debug, Default)]
pub struct Replay {
    /// The latest launches, while none is expected.
    watched: Vec<Kept>,
    batch: Vec<Kept>,
    /// Of the batch, once that has first been complete. It is `None` inside if the driver made none.
    graph: Option<Option<Chain>>,
    /// How many of the batch have come, while the next is expected.
    held: Option<usize>,
    /// Each makes the next cycle wait twice as long, so that a loop that keeps changing spends little on graphs.
    discarded_graphs: u32,
    /// Of a launch that was held. Its own call has returned, so all later ones report it.
    failure: Option<Error>,
}

impl Replay {
    /// # Safety
    /// As for [`Call::queue`]. The stream is always the same one, and is in this context.
    #[inline]
    pub unsafe fn queue(
        &mut self,
        call: Call,
        stream: &Stream,
        context: &Arc<Context>,
    ) -> Result<()> {
        if let Some(held) = &mut self.held {
            if self.batch[*held].call() == call {
                *held += 1;
                if *held == self.batch.len() {
                    self.queue_batch(stream, context);
                }
                return self.outcome();
            }
            self.release(stream);
        }
        self.outcome()?;
        // SAFETY: the caller guarantees the launch.
        unsafe { call.queue(stream)? };
        self.watch(call);
        Ok(())
    }

    /// Queues what is held, and starts to watch afresh.
    pub fn release(&mut self, stream: &Stream) {
        let held = &self.batch[..self.held.take().unwrap_or(0)];
        // SAFETY: each was given to `queue`, and whatever ends its conditions first waits for the stream.
        let queued = held.iter().try_for_each(|kept| unsafe { kept.call().queue(stream) });
        self.failure = self.failure.take().or(queued.err());
        self.watched.clear();
    }

    #[inline]
    pub fn outcome(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn queue_batch(&mut self, stream: &Stream, context: &Arc<Context>) {
        let graph = self
            .graph
            .get_or_insert_with(|| Chain::of(context, self.batch.iter().map(Kept::call)).ok());
        // SAFETY: each of its launches has just been given to `queue`.
        if graph.as_ref().is_some_and(|graph| unsafe { graph.queue(stream) }.is_ok()) {
            self.held = Some(0);
        } else {
            // A real fault will show in these launches too.
            self.release(stream);
        }
    }

    fn watch(&mut self, call: Call) {
        self.watched.push(Kept::of(call));
        let count = self.watched.len();
        let patience = ((2 * FEWEST_LAUNCHES) << self.discarded_graphs.min(16)).min(MOST_WATCHED);
        if !count.is_power_of_two() || count < patience {
            return;
        }
        // The first turns may differ, as when they allocate.
        let latest = &self.watched[count / 2..];
        if let Some(cycle) =
            (1..=count / 4).find(|&cycle| latest[cycle..] == latest[..latest.len() - cycle])
        {
            let batch = self.watched.split_off(count - FEWEST_LAUNCHES.next_multiple_of(cycle));
            if batch != self.batch {
                self.discarded_graphs += u32::from(self.graph.take().is_some());
                self.batch = batch;
            }
            self.held = Some(0);
        } else if count == MOST_WATCHED {
            self.watched.clear();
        }
    }
}
