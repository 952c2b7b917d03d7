//! Device memory for the partial results of one queue's reductions.

use super::array::DeviceArray;
use super::view::DeviceViewMut;
use crate::base::lock;
use crate::driver::{GraphLife, Stream, require_same_process};
use crate::error::Result;
use std::sync::Mutex;

const FEWEST_WORDS: usize = 2 << 10;

#[derive(Default)]
pub struct Scratch(Mutex<Arrays>);

#[derive(Default)]
struct Arrays {
    /// The reductions that run in the queue's order take turns in it.
    in_order: Option<DeviceArray<u32>>,
    /// A graph may run at any time and on any stream, so each captured reduction has its own.
    captured: Vec<(GraphLife, DeviceArray<u32>)>,
}

impl Scratch {
    /// Lends `work` at least this many words, for one reduction on this stream. Their first half is zeros, and must be left so.
    pub fn lend(
        &self,
        stream: &Stream,
        words: usize,
        zeros: impl FnOnce(usize) -> Result<DeviceArray<u32>>,
        work: impl FnOnce(DeviceViewMut<u32>) -> Result<()>,
    ) -> Result<()> {
        require_same_process()?;
        let Arrays { in_order, captured } = &mut *lock(&self.0);
        captured.retain(|(graph, _)| !graph.has_ended());
        if stream.is_capturing()? {
            let (_, array) = captured.push_mut((GraphLife::of_capture(stream)?, zeros(words)?));
            return work(array.into());
        }
        let array = match in_order.take().filter(|array| array.len() >= words) {
            Some(array) => array,
            None => zeros(words.next_power_of_two().max(FEWEST_WORDS))?,
        };
        work(in_order.insert(array).into())
    }
}
