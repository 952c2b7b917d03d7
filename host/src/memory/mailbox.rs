//! Pinned memory in which a reduction leaves its value, so that it reaches the host with no copy.

use crate::base::{DevicePointer, lock};
use crate::driver::{Context, PinnedMemory, Timeline, require_same_process};
use crate::error::Result;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use vecadd_device::Numbers;
use vecadd_device::plain::{count_words, map_words};

/// A value is up to four members of 248 numbers.
pub const MAILBOX_WORDS: usize = 1024;

/// The value that these words of a mailbox stand for. `blank` is any value of its type.
pub fn value_in<V: Numbers>(blank: V, words: impl IntoIterator<Item = u64>) -> V {
    let mut words = words.into_iter();
    map_words(blank, |_| words.next().unwrap_or(0) as u32)
}

/// One for each thread that has waited at the same time. They are kept, since a free would wait for the whole GPU.
#[derive(Debug, Default)]
pub struct Mailboxes(Mutex<Vec<PinnedMemory>>);

impl Mailboxes {
    /// Has `queue` queue a reduction that is awaited, and gives its value.
    ///
    /// If `queue` fails, it has queued nothing that writes the mailbox.
    pub fn receive<V: Numbers>(
        &self,
        timeline: &Timeline,
        blank: V,
        queue: impl FnOnce(DevicePointer) -> Result<()>,
    ) -> Result<V> {
        require_same_process()?;
        let (context, spare): (&Arc<Context>, _) = (&timeline.stream.context, lock(&self.0).pop());
        let mailbox =
            spare.map_or_else(|| PinnedMemory::allocate(context, 8 * MAILBOX_WORDS), Ok)?;
        let (start, count) = (mailbox.start(), count_words(blank));
        // SAFETY: it is this call's alone, is aligned, and has room. From here on, only the GPU writes it.
        let words = unsafe {
            start.cast::<u64>().write_bytes(0, count);
            std::slice::from_raw_parts(start.cast::<AtomicU64>(), count)
        };
        let have_come = || words.iter().all(|word| word.load(Ordering::Acquire) != 0);
        // After a fault the value never comes, and the wait reports that.
        let received = queue(start.as_seen_by_kernels()).and_then(|()| {
            match timeline.stream.watch(have_come) {
                true => Ok(()),
                false => timeline.wait(),
            }
        });
        let value = value_in(blank, words.iter().map(|word| word.load(Ordering::Acquire)));
        lock(&self.0).push(mailbox);
        received.map(|()| value)
    }
}
