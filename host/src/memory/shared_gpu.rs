//! What all handles on one GPU share, so that their arrays mix and their pipeline is one.

use super::mailbox::Mailboxes;
use crate::base::lock;
use crate::driver::{Allocator, Context, GpuInfo, Stream, Timeline, require_same_process};
use crate::error::{Error, ErrorKind, Result};
use crate::pipeline::Pipeline;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

static OPEN: Mutex<BTreeMap<usize, Weak<SharedGpu>>> = Mutex::new(BTreeMap::new());

#[derive(Debug)]
pub struct SharedGpu {
    pub context: Arc<Context>,
    pub allocator: Arc<Allocator>,
    pub pipeline: Pipeline,
    pub mailboxes: Mailboxes,
    /// The queue that every new handle starts with.
    pub first_timeline: Arc<Timeline>,
    /// The context's default stream, on which cust copies.
    #[cfg(feature = "cust")]
    pub cust_timeline: Arc<Timeline>,
}

impl SharedGpu {
    pub fn open(ordinal: usize) -> Result<Arc<Self>> {
        require_same_process()?;
        if let Some(shared) = Self::if_open(ordinal) {
            return Ok(shared);
        }
        let context = Context::retain(ordinal)?;
        let allocator = Arc::new(Allocator::new(&context)?);
        let shared = Arc::new(Self {
            pipeline: Pipeline::new(&allocator)?,
            mailboxes: Mailboxes::default(),
            first_timeline: Timeline::new(Stream::new(&context)?),
            #[cfg(feature = "cust")]
            cust_timeline: Timeline::new(Stream::default_of(&context)),
            allocator,
            context,
        });
        // Another thread may have opened it meanwhile.
        let mut open = lock(&OPEN);
        let shared = open.get(&ordinal).and_then(Weak::upgrade).unwrap_or(shared);
        open.insert(ordinal, Arc::downgrade(&shared));
        Ok(shared)
    }

    pub fn if_open(ordinal: usize) -> Option<Arc<Self>> {
        lock(&OPEN).get(&ordinal).and_then(Weak::upgrade)
    }

    pub fn info(&self) -> &GpuInfo {
        &self.context.info
    }

    /// `None` stands for the CPU.
    pub fn name(gpu: Option<&Self>) -> String {
        gpu.map_or("the CPU".into(), |gpu| gpu.info().to_string())
    }

    /// Checks that `what`, which belongs to `owner`, can be used by `user`.
    #[inline]
    pub fn require_same(
        user: Option<&Self>,
        owner: Option<&Self>,
        what: &str,
        fix: &str,
    ) -> Result<()> {
        if user.map(std::ptr::from_ref) == owner.map(std::ptr::from_ref) {
            return Ok(());
        }
        let message = format!("{what} on {} was given to {}", Self::name(owner), Self::name(user));
        Err(Error::new(ErrorKind::WrongGpu, message).note(fix))
    }
}
