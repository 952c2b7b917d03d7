//! The memory of dropped arrays, kept for new ones, so that neither has to wait for the GPU.
//!
//! A spare keeps the record of the work that still uses it. Its next array inherits that record, and
//! so is ordered after that work as after its own.

use super::memory::DeviceMemory;
use super::order::{Timeline, Uses};
use super::ownership::belongs_to_parent;
use crate::base::lock;
use std::sync::{Arc, Mutex};

/// At most one part in this many of the GPU's memory is kept, in at most this many pieces.
const SHARE_OF_MEMORY: usize = 8;
const MOST_SPARES: usize = 64;

/// What an array asks of its memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Need {
    pub bytes: usize,
    pub compression: bool,
}

/// An array's memory, and the queued work that uses it.
#[derive(Debug, Default)]
pub struct Allocation {
    /// First, so that a drop waits for that work before it frees the memory.
    pub uses: Uses,
    pub memory: DeviceMemory,
    pub made_for: Need,
}

impl Allocation {
    fn suits(&self, Need { bytes, compression }: Need) -> bool {
        let slack = self.made_for.bytes.checked_sub(bytes);
        self.made_for.compression == compression && slack.is_some_and(|slack| slack <= bytes / 8)
    }
}

#[derive(Debug, Default)]
pub struct Spares {
    most_bytes: usize,
    stock: Mutex<Stock>,
    /// Held until released memory is back with the driver, so that a second caller also finds it there.
    releasing: Mutex<()>,
}

#[derive(Debug, Default)]
struct Stock {
    oldest_first: Vec<Allocation>,
    keepers: usize,
}

impl Stock {
    fn bytes(&self) -> usize {
        self.oldest_first.iter().map(|spare| spare.memory.bytes).sum()
    }
}

impl Spares {
    pub fn new(total_memory: usize) -> Arc<Self> {
        Arc::new(Self { most_bytes: total_memory / SHARE_OF_MEMORY, ..Self::default() })
    }

    /// The newest spare that would hold up no work on `timeline`, or with `None`, no work at all.
    pub fn take(&self, need: Need, timeline: Option<&Timeline>) -> Option<Allocation> {
        let spares = &mut lock(&self.stock).oldest_first;
        let is_ready = |spare: &Allocation| spare.suits(need) && spare.uses.all_precede(timeline);
        spares.iter().rposition(is_ready).map(|place| spares.remove(place))
    }

    /// Keeps it if idle spares can make room for it. Otherwise it waits for its work, and frees it.
    pub fn offer(&self, allocation: Allocation) {
        if belongs_to_parent() || !(1..=self.most_bytes).contains(&allocation.memory.bytes) {
            return;
        }
        allocation.uses.finish_with_foreign_memory();
        // Declared first, so that they are freed after the lock is given back.
        let mut evicted = Vec::new();
        let mut stock = lock(&self.stock);
        while stock.keepers == 0
            || stock.oldest_first.len() == MOST_SPARES
            || stock.bytes() + allocation.memory.bytes > self.most_bytes
        {
            match stock.oldest_first.iter().position(|spare| spare.uses.all_precede(None)) {
                Some(idle) => evicted.push(stock.oldest_first.remove(idle)),
                None => return evicted.push(allocation),
            }
        }
        stock.oldest_first.push(allocation);
    }

    /// Waits for the work on all spares and frees them. Returns their bytes.
    pub fn release(&self) -> usize {
        if belongs_to_parent() {
            return 0;
        }
        let _releasing = lock(&self.releasing);
        let spares = std::mem::take(&mut lock(&self.stock).oldest_first);
        spares.into_iter().map(|spare| spare.memory.bytes).sum()
    }

    pub fn keeper(self: &Arc<Self>) -> Keeper {
        lock(&self.stock).keepers += 1;
        Keeper(Arc::clone(self))
    }
}

/// Spares are kept only while one of these lives.
#[derive(Debug)]
pub struct Keeper(Arc<Spares>);

impl Drop for Keeper {
    fn drop(&mut self) {
        if belongs_to_parent() {
            return;
        }
        let mut stock = lock(&self.0.stock);
        stock.keepers -= 1;
        if stock.keepers == 0 {
            drop(stock);
            self.0.release();
        }
    }
}
