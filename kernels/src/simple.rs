//! The add of any type, one element a thread.

use vecadd_device::{kernel, Input, Output, Scalar, Thread};

kernel! {
    /// `out[i] = a[i] + b[i]`. When the grid is smaller than the data, each thread strides on.
    ///
    /// Each input must be the output, or not overlap it.
    pub unsafe fn simple<T: Scalar>(thread: Thread, a: Input<T>, b: Input<T>, out: Output<T>) {
        let mut i = thread.index();
        while i < out.len() {
            // SAFETY: no other thread has this `i`.
            unsafe { out.set(i, T::sum(a.get(i), b.get(i))) };
            i += thread.count();
        }
    }
    types: [f16, bf16, f32, f64, u8, u16, u32, u64],
}
