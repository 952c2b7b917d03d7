//! Device memory for the partial results of one queue's reductions.

use super::array::DeviceArray;
use super::shared_gpu::SharedGpu;
use super::view::DeviceViewMut;
use crate::base::lock;
use crate::driver::{GraphLife, Stream, require_same_process};
use crate::error::Result;
use std::sync::{Arc, Mutex};

const FEWEST_BYTES: usize = 8 << 10;

#[derive(Default)]
pub struct Scratch(Mutex<Arrays>);

#[derive(Default)]
struct Arrays {
    /// The reductions that run in the queue's order take turns in it.
    in_order: Option<DeviceArray<u8>>,
    /// A graph may run at any time and on any stream, so each captured reduction has its own.
    captured: Vec<(GraphLife, DeviceArray<u8>)>,
}

impl Scratch {
    /// Lends `work` at least this many bytes, which are aligned for any type and have arbitrary contents.
    pub fn lend<R>(
        &self,
        shared: &Arc<SharedGpu>,
        stream: &Stream,
        bytes: usize,
        work: impl FnOnce(DeviceViewMut<u8>) -> Result<R>,
    ) -> Result<R> {
        require_same_process()?;
        let Arrays { in_order, captured } = &mut *lock(&self.0);
        let allocate = |bytes| DeviceArray::allocate(shared, bytes, false, None);
        captured.retain(|(graph, _)| !graph.has_ended());
        if stream.is_capturing()? {
            let (_, array) = captured.push_mut((GraphLife::of_capture(stream)?, allocate(bytes)?));
            return work(array.into());
        }
        let array = match in_order.take().filter(|array| array.len() >= bytes) {
            Some(array) => array,
            None => allocate(bytes.next_power_of_two().max(FEWEST_BYTES))?,
        };
        work(in_order.insert(array).into())
    }
}
