//! Lets code that runs on stacks of its own survive an overflow of one.

use std::sync::OnceLock;
use windows_sys::Win32::Foundation::EXCEPTION_STACK_OVERFLOW;
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
};

static ESCAPE: OnceLock<unsafe fn(usize)> = OnceLock::new();

/// From now on, `escape` is given the address of any overflow on this thread. If it returns, or the fault is of another
/// kind, that is handled as it was before. Every call must give the same function.
///
/// # Safety
/// `escape` may be called from an exception's handler, on any thread and with any address.
pub unsafe fn catch_with(escape: unsafe fn(usize)) {
    ESCAPE.get_or_init(|| {
        // SAFETY: the handler has the signature that Windows asks for.
        unsafe { AddVectoredExceptionHandler(1, Some(handle)) };
        escape
    });
}

unsafe extern "system" fn handle(details: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: Windows gives a valid record, and `catch_with` was promised that `escape` takes any address.
    unsafe {
        if let (EXCEPTION_STACK_OVERFLOW, Some(escape)) =
            ((*(*details).ExceptionRecord).ExceptionCode, ESCAPE.get())
        {
            // This runs in a reserve at the end of the stack that has overflowed.
            escape((&raw const details).addr());
        }
    }
    EXCEPTION_CONTINUE_SEARCH
}
