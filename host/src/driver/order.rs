//! Keeps work on different queues in the order in which the borrow checker allowed it.
//!
//! A borrow of an array ends when a call returns, but the work that it queued goes on. So each
//! array remembers its latest read and write on each queue. New work first waits, on the GPU, for
//! those that it conflicts with on other queues. A transfer or a free waits for them on the host.

use super::{event::Event, ownership::require_same_process, stream::Stream};
use crate::base::lock;
use crate::error::Result;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// With this many uses on record, the driver is asked which have ended.
const USES_BEFORE_PRUNING: usize = 16;

/// A stream, and how far its work has got.
#[derive(Debug)]
pub struct Timeline {
    pub stream: Stream,
    /// Unlike an address, it is never used again.
    id: u64,
    /// Pieces of work that have been queued, and how many of those are known to have ended.
    queued: AtomicU64,
    ended: AtomicU64,
    /// Held while a piece is queued and recorded, so that the records are in the stream's order.
    submitting: Mutex<()>,
}

/// Something that queued work uses.
#[derive(Clone, Copy, Debug)]
pub enum Resource<'a> {
    /// An array of ours.
    Array(&'a Uses),
    /// Other code's memory, which its owner orders on this stream.
    Foreign(&'a Timeline),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl Resource<'_> {
    /// Waits on the host for the work that this access conflicts with.
    pub fn wait_for(self, access: Access) -> Result<()> {
        match self {
            Self::Array(uses) => uses.wait_for(access, None),
            Self::Foreign(timeline) => timeline.wait(),
        }
    }
}

impl Timeline {
    pub fn new(stream: Stream) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Arc::new(Self { stream, id, queued: 0.into(), ended: 0.into(), submitting: Mutex::new(()) })
    }

    /// Waits for all that was queued. It refuses a stream that is being captured.
    pub fn wait(&self) -> Result<()> {
        self.stream.require_waitable()?;
        let queued = self.queued.load(Ordering::Acquire);
        self.stream.wait().inspect(|()| _ = self.ended.fetch_max(queued, Ordering::Release))
    }

    /// Has `work` queue something that uses these resources, in order with all other uses of them.
    /// A `program` is loaded kernels, which need no order, but must not be unloaded while they run.
    #[inline]
    pub fn submit<'a>(
        self: &Arc<Self>,
        resources: impl Iterator<Item = (Resource<'a>, Access)> + Clone,
        program: Option<&'a Uses>,
        work: impl FnOnce(&Stream) -> Result<()>,
    ) -> Result<()> {
        require_same_process()?;
        let (mut has_array, mut has_foreign, mut must_finish) = (false, false, false);
        for (resource, _) in resources.clone() {
            match resource {
                Resource::Array(_) => has_array = true,
                // Its owner knows nothing of this stream, so the work has to end within the call.
                Resource::Foreign(home) if home.id != self.id => {
                    self.stream.require_waitable()?;
                    home.wait()?;
                    must_finish = true;
                }
                Resource::Foreign(_) => has_foreign = true,
            }
        }
        let is_capturing = has_array && self.stream.is_capturing()?;
        let submitting = lock(&self.submitting);
        for (resource, access) in resources.clone() {
            match resource {
                // A graph cannot depend on work outside it.
                Resource::Array(uses) if is_capturing => uses.wait_for(access, Some(self.id))?,
                Resource::Array(uses) => uses.make_stream_wait(self, access)?,
                _ => {}
            }
        }

        let pending = must_finish.then(|| self.stream.pending());
        let queued = work(&self.stream);
        let note = |number, mark: &dyn Fn() -> Mark| {
            for (resource, access) in resources {
                if let Resource::Array(uses) = resource {
                    uses.note(self.id, access, number, mark);
                    if has_foreign {
                        uses.has_met_foreign.store(true, Ordering::Relaxed);
                    }
                }
            }
            program.inspect(|uses| uses.note(self.id, Access::Read, number, mark));
        };
        let marked = if !self.stream.is_borrowed() {
            let number = self.queued.load(Ordering::Relaxed) + 1;
            self.queued.store(number, Ordering::Release);
            note(Some(number), &|| Mark::Numbered(Arc::clone(self), number));
            Ok(())
        } else if has_array && !is_capturing {
            // Later the stream may be gone, or captured, or full of its owner's other work.
            Event::after(&self.stream)
                .map(Arc::new)
                .map(|event| note(None, &|| Mark::Event(Arc::clone(&event))))
                .inspect_err(|_| _ = self.stream.wait())
        } else {
            Ok(())
        };
        drop(submitting);
        queued.and(marked).and(pending.map_or(Ok(()), |pending| pending.finish()))
    }
}

/// The end of a piece of work.
#[derive(Clone, Debug)]
enum Mark {
    /// On a stream of ours. It costs no driver call until something has to wait for it.
    Numbered(Arc<Timeline>, u64),
    Event(Arc<Event>),
}

impl Mark {
    fn is_known_to_have_ended(&self) -> bool {
        matches!(self, Self::Numbered(line, number) if line.ended.load(Ordering::Acquire) >= *number)
    }

    fn has_ended(&self) -> bool {
        match self {
            Self::Numbered(line, _) => self.is_known_to_have_ended() || line.stream.is_idle(),
            Self::Event(event) => event.has_happened(),
        }
    }

    fn wait(&self) -> Result<()> {
        match self {
            _ if self.is_known_to_have_ended() => Ok(()),
            Self::Numbered(line, _) => line.wait(),
            Self::Event(event) => event.wait(),
        }
    }

    fn make_stream_wait(&self, stream: &Stream) -> Result<()> {
        match self {
            _ if self.is_known_to_have_ended() => Ok(()),
            Self::Numbered(line, _) => Event::after(&line.stream)?.make_stream_wait(stream),
            Self::Event(event) => event.make_stream_wait(stream),
        }
    }
}

/// The latest read, or the latest write, of one resource on one timeline.
#[derive(Debug)]
struct Use {
    timeline: u64,
    access: Access,
    mark: Mark,
    /// The other timelines that have been made to wait for it.
    followers: Vec<u64>,
}

impl Use {
    fn conflicts_with(&self, access: Access) -> bool {
        self.access == Access::Write || access == Access::Write
    }

    fn comes_before(&self, timeline: u64) -> bool {
        self.timeline == timeline || self.followers.contains(&timeline)
    }
}

/// The queued work that may still use one resource. Dropping this waits for all of it.
#[derive(Debug, Default)]
pub struct Uses {
    records: Mutex<Vec<Use>>,
    /// Whether some of that work may use other code's memory too.
    has_met_foreign: AtomicBool,
}

impl Uses {
    /// Waits on the host, except for work that already comes before the timeline `spared`. Even on
    /// an error, none of the work that it waits for is still running.
    fn wait_for(&self, access: Access, spared: Option<u64>) -> Result<()> {
        require_same_process()?;
        let is_awaited = |used: &&Use| {
            used.conflicts_with(access)
                && !spared.is_some_and(|timeline| used.comes_before(timeline))
        };
        let marks: Vec<Mark> =
            lock(&self.records).iter().filter(is_awaited).map(|used| used.mark.clone()).collect();
        marks.iter().map(Mark::wait).fold(Ok(()), Result::and)
    }

    /// For an array that is dropped. Other code may then read or free the memory that it lent.
    pub fn finish_with_foreign_memory(&self) {
        if self.has_met_foreign.swap(false, Ordering::Relaxed) {
            // A fault stays with the context, for the next call to report.
            let _ = self.wait_for(Access::Write, None);
        }
    }

    /// Whether all of it has ended, or comes before the later work of `timeline`.
    pub fn all_precede(&self, timeline: Option<&Timeline>) -> bool {
        let is_ordered = |used: &Use| timeline.is_some_and(|line| used.comes_before(line.id));
        lock(&self.records).iter().all(|used| is_ordered(used) || used.mark.has_ended())
    }

    /// Makes the later work of `timeline` wait for the uses that `access` conflicts with.
    fn make_stream_wait(&self, timeline: &Timeline, access: Access) -> Result<()> {
        for used in lock(&self.records).iter_mut() {
            if used.conflicts_with(access) && !used.comes_before(timeline.id) {
                used.mark.make_stream_wait(&timeline.stream)?;
                used.followers.push(timeline.id);
            }
        }
        Ok(())
    }

    /// Records a use. It replaces those that come before it and conflict with no more than it does.
    fn note(&self, timeline: u64, access: Access, number: Option<u64>, mark: &dyn Fn() -> Mark) {
        let mut uses = lock(&self.records);
        // The usual case, of one queue that does the same again, only moves a number on.
        if let (
            [Use { timeline: same, access: alike, mark: Mark::Numbered(_, last), followers }],
            Some(number),
        ) = (&mut uses[..], number)
            && (*same, *alike) == (timeline, access)
        {
            followers.clear();
            *last = number;
            return;
        }
        uses.retain(|used| {
            let is_covered = access == Access::Write || used.access == Access::Read;
            let is_superseded = is_covered && used.comes_before(timeline);
            !is_superseded && !used.mark.is_known_to_have_ended()
        });
        let followers: usize = uses.iter().map(|used| used.followers.len()).sum();
        if uses.len() + followers >= USES_BEFORE_PRUNING {
            uses.retain(|used| !used.mark.has_ended());
        }
        uses.push(Use { timeline, access, mark: mark(), followers: Vec::new() });
    }
}

impl Drop for Uses {
    fn drop(&mut self) {
        // A fault stays with the context, for the next call to report.
        let _ = self.wait_for(Access::Write, None);
    }
}
