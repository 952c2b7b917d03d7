//! Events: marks in a stream, which order other work after them or tell the time.

use super::context::{Context, Owned};
use super::diagnosis::During;
use super::result::{CallResult, call, raw};
use super::stream::Stream;
use crate::error::Result;
use cust::error::CudaError::NotReady;
use cust::event::{EventFlags, EventStatus};
use std::ffi::c_void;
use std::sync::Arc;

#[derive(Debug)]
pub struct Event(Owned<cust::event::Event>);

impl Event {
    /// An event that is stamped with the GPU's clock when its stream reaches it.
    pub fn for_timing(context: &Arc<Context>) -> Result<Self> {
        Self::new(context, EventFlags::DEFAULT)
    }

    /// An event that happens when all that is now in `stream` has ended.
    pub fn after(stream: &Stream) -> Result<Self> {
        let event = Self::new(&stream.context, EventFlags::DISABLE_TIMING)?;
        event.record(stream).map(|()| event)
    }

    fn new(context: &Arc<Context>, flags: EventFlags) -> Result<Self> {
        let create = || call(|| cust::event::Event::new(flags));
        let doing = format_args!("creating an event on {}", context.info);
        Owned::create(context, create).map(Self).during(doing)
    }

    /// cust keeps the handle to itself, and its `wait_event` consumes the event.
    fn raw(&self) -> *mut c_void {
        const { assert!(size_of::<cust::event::Event>() == size_of::<*mut c_void>()) };
        // SAFETY: cust's event has one field, the handle, and is no larger than that.
        unsafe { std::mem::transmute_copy::<cust::event::Event, *mut c_void>(&self.0) }
    }

    pub fn record(&self, stream: &Stream) -> Result<()> {
        let record = || call(|| self.0.record(stream.in_cust()));
        self.0.context.run("marking a stream", record)
    }

    /// Makes the later work of `stream` wait for this event, by `cuStreamWaitEvent`. The host does not wait.
    pub fn make_stream_wait(&self, stream: &Stream) -> Result<()> {
        // SAFETY: both handles are live. The driver keeps what it needs if the event is destroyed.
        self.0.context.run("ordering two queues", || unsafe {
            raw!(cuStreamWaitEvent(stream.raw(), self.raw(), 0))
        })
    }

    /// Waits for the event. Even on an error, no work before it is still running.
    pub fn wait(&self) -> Result<()> {
        self.0.context.wait(|| call(|| self.0.synchronize()), || self.query())
    }

    pub fn has_happened(&self) -> bool {
        self.0.context.enter(|| self.query()).is_ok()
    }

    fn query(&self) -> CallResult<()> {
        call(|| {
            self.0
                .query()
                .and_then(|status| (status == EventStatus::Ready).then_some(()).ok_or(NotReady))
        })
    }

    /// Waits for this event, and returns the seconds from `start` to it.
    pub fn seconds_since(&self, start: &Self) -> Result<f64> {
        self.wait()?;
        let elapsed = || call(|| self.0.elapsed_time_f32(&start.0));
        Ok(f64::from(self.0.context.run("timing", elapsed)?) / 1e3)
    }
}
