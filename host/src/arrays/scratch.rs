//! Device memory for the partial sums of one queue's reductions.

use super::array::DeviceArray;
use super::shared_gpu::SharedGpu;
use super::view::DeviceViewMut;
use crate::base::{Element, Result, lock};
use crate::driver::require_same_process;
use std::sync::{Arc, Mutex};

const FEWEST_WORDS: usize = 1024;

/// The last array is the one in use. Those that it outgrew are kept, since a captured graph may
/// still use them; together they are smaller than it.
#[derive(Default)]
pub struct Scratch(Mutex<Vec<DeviceArray<u64>>>);

impl Scratch {
    /// Lends `work` room for at least `len` elements, with arbitrary contents.
    pub fn lend<T: Element, R>(
        &self,
        shared: &Arc<SharedGpu>,
        len: usize,
        work: impl FnOnce(DeviceViewMut<T>) -> Result<R>,
    ) -> Result<R> {
        require_same_process()?;
        let (mut arrays, words) =
            (lock(&self.0), (len * size_of::<T>()).div_ceil(size_of::<u64>()));
        let array = match arrays.pop_if(|array| array.len() >= words) {
            Some(array) => array,
            None => DeviceArray::allocate(
                shared,
                words.next_power_of_two().max(FEWEST_WORDS),
                false,
                None,
            )?,
        };
        work(DeviceViewMut::from(arrays.push_mut(array)).cast())
    }
}
