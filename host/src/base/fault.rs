//! Turns what a kernel does wrong on the CPU into an error, as a fault on a GPU is.

use crate::error::{Error, ErrorKind, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use vecadd_device::EntryName;
use vecadd_device::cpu::{Fault, panic_text};

pub fn of_launch(kernel: EntryName, fault: Fault) -> Error {
    match fault {
        Fault::InKernel(mistake) => {
            Error::new(ErrorKind::KernelFault, format!("in the kernel {kernel}, {mistake}"))
        }
        Fault::NoStack(cause) => {
            let message =
                format!("there is no memory for the stacks of a block of {kernel}: {cause}");
            Error::new(ErrorKind::OutOfMemory, message)
                .note(format!("use a smaller block, or {}", vecadd_platform::advice::NEEDS_MEMORY))
        }
    }
}

/// Runs `work`, which calls a user's function. A panic leaves only numbers half written.
pub fn catch_panic<R>(work: impl FnOnce() -> R) -> Result<R> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message = format!("the function panicked on the CPU: {}", panic_text(&*payload));
        Error::new(ErrorKind::KernelFault, message)
    })
}
