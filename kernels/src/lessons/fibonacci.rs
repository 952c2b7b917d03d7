//! One recursive function, for the host and the device alike.

use vecadd_device::prelude::*;

/// The `n`th Fibonacci number. On a GPU each call takes a frame of the thread's 1 KiB stack.
pub fn fibonacci(n: u32) -> u64 {
    if n < 2 {
        n.into()
    } else {
        fibonacci(n - 1) + fibonacci(n - 2)
    }
}

kernel! {
    /// Writes the `i`th Fibonacci number to each element `i` that has a thread.
    pub unsafe fn fibonacci_each(thread: Thread, out: Output<u64>) {
        let i = thread.index();
        if i < out.len() {
            // SAFETY: no other thread has this `i`.
            unsafe { out.set(i, fibonacci(i as u32)) }
        }
    }
}
