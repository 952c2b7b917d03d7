//! Device memory for the partial results of one queue's reductions.

use super::array::DeviceArray;
use super::shared_gpu::SharedGpu;
use super::view::DeviceViewMut;
use crate::base::{Result, lock};
use crate::driver::require_same_process;
use std::sync::{Arc, Mutex};

const FEWEST_BYTES: usize = 8 << 10;

/// The last array is the one in use. Those that it outgrew are kept, since a captured graph may
/// still use them; together they are smaller than it.
#[derive(Default)]
pub struct Scratch(Mutex<Vec<DeviceArray<u8>>>);

impl Scratch {
    /// Lends `work` at least this many bytes, which are aligned for any type and have arbitrary contents.
    pub fn lend<R>(
        &self,
        shared: &Arc<SharedGpu>,
        bytes: usize,
        work: impl FnOnce(DeviceViewMut<u8>) -> Result<R>,
    ) -> Result<R> {
        require_same_process()?;
        let mut arrays = lock(&self.0);
        let array = match arrays.pop_if(|array| array.len() >= bytes) {
            Some(array) => array,
            None => DeviceArray::allocate(
                shared,
                bytes.next_power_of_two().max(FEWEST_BYTES),
                false,
                None,
            )?,
        };
        work(arrays.push_mut(array).into())
    }
}
