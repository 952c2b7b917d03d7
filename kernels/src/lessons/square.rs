//! Squares a vector that fits in one block.

use vecadd_device::prelude::*;

kernel! {
    /// There must be one block, with a thread for each element.
    pub unsafe fn square(thread: Thread, values: Output<f32>) {
        let i = thread.thread_idx.x as usize;
        // SAFETY: with one block, no other thread has this `i`.
        unsafe { values.set(i, values.get(i) * values.get(i)) }
    }
}
