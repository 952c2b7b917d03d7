//! Turns an allocation that fails, which would abort, into an error like any other.
//!
//! Large needs are checked beforehand. But under `ulimit -v`, any small one may be the last.

use super::output;
use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use vecadd_arrays::{Exit, Problem};
use vecadd_platform::advice::NEEDS_MEMORY;

const MESSAGE: &str = "out of memory";

/// What to print on standard output. It is made early, since nothing can be allocated by then.
static DOCUMENT: OnceLock<String> = OnceLock::new();

/// From here on, a failed allocation ends the command with an error.
pub fn report_as_error(json: bool) {
    let problem =
        Problem::new("out_of_memory", Exit::BadInput, format!("{MESSAGE}\n  {NEEDS_MEMORY}"));
    // This makes its buffer.
    let _ = io::stdout().flush();
    let _ = DOCUMENT.set(if json { output::problem_to_json(&problem) } else { String::new() });
}

#[inline]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null()
        && let Some(document) = DOCUMENT.get()
    {
        end(document);
    }
    block
}

#[cold]
fn end(document: &str) -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    while IS_ENDING.swap(true, Ordering::Relaxed) {
        std::thread::sleep(Duration::from_secs(1));
    }
    vecadd_platform::temporaries::remove_all();
    let _ = writeln!(io::stderr(), "error: {MESSAGE}\n  {NEEDS_MEMORY}");
    let _ = io::stdout().write_all(document.as_bytes());
    std::process::exit(Exit::BadInput as i32)
}

/// The program's global allocator.
pub struct ReportingAllocator;

// SAFETY: every call goes to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for ReportingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller meets the same trait's conditions.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller meets the same trait's conditions.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the block came from the system's allocator, with this layout.
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from the system's allocator, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}
