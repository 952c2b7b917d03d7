//! Removes temporary files when a signal ends the process.
//!
//! The handler does the removing itself. So it needs no thread, and also works for an abort or a fault.

use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicPtr};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// Those that end a process, and can be put off. The real-time signals are such too.
const REQUESTS: [i32; 13] = {
    use libc::*;
    [
        SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGVTALRM, SIGPROF,
        SIGXCPU, SIGIO, SIGPWR,
    ]
};
const FAULTS: [i32; 8] =
    [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP, libc::SIGSTKFLT];

/// One of the three below, or the number of a signal that came while it was `HELD`.
static STATE: AtomicI32 = AtomicI32::new(FREE);
const FREE: i32 = 0;
const HELD: i32 = -1;
const ENDING: i32 = -2;

/// A list that only grows, so that a handler can walk it at any time.
static NEWEST: AtomicPtr<Entry> = AtomicPtr::new(null_mut());

struct Entry {
    path: CString,
    older: *const Entry,
}

/// While this lives, a request to end the process waits.
pub struct Hold {
    _one_at_a_time: MutexGuard<'static, ()>,
}

/// For the time in which a temporary is made, or is put in its place.
pub fn hold() -> Hold {
    static TURN: Mutex<()> = Mutex::new(());
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| {
        REQUESTS
            .into_iter()
            .chain(FAULTS)
            .chain(libc::SIGRTMIN()..=libc::SIGRTMAX())
            .for_each(watch);
    });
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // It fails only while another thread is ending the process.
    while STATE.compare_exchange(FREE, HELD, SeqCst, SeqCst).is_err() {
        std::thread::yield_now();
    }
    Hold { _one_at_a_time: turn }
}

impl Hold {
    /// Has this file removed if the process is ended.
    pub fn remove_at_end(&mut self, path: &Path) {
        if let Ok(path) = CString::new(path.as_os_str().as_bytes()) {
            NEWEST.store(Box::leak(Box::new(Entry { path, older: NEWEST.load(SeqCst) })), SeqCst);
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if let Err(signal) = STATE.compare_exchange(HELD, FREE, SeqCst, SeqCst) {
            end_by(signal);
        }
    }
}

/// Removes them now. It allocates nothing.
pub fn remove_all() {
    let mut next = NEWEST.load(SeqCst).cast_const();
    // SAFETY: each entry was leaked, and is never changed.
    while let Some(entry) = unsafe { next.as_ref() } {
        // SAFETY: the path is a C string.
        unsafe { libc::unlink(entry.path.as_ptr()) };
        next = entry.older;
    }
}

/// A signal that is ignored, as under `nohup`, or that other code handles, does not end the process.
/// Rust's own handlers for a bad access do end it.
fn watch(signal: i32) {
    // SAFETY: zeros are a valid `sigaction`, and the handler makes only calls that a handler may.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        if action.sa_sigaction == libc::SIG_DFL || matches!(signal, SIGSEGV | SIGBUS) {
            action.sa_sigaction = handle as extern "C" fn(i32) as libc::sighandler_t;
            action.sa_flags = libc::SA_RESTART | libc::SA_ONSTACK | libc::SA_NODEFER;
            libc::sigaction(signal, &action, null_mut());
        }
    }
}

extern "C" fn handle(signal: i32) {
    let before = STATE.fetch_update(SeqCst, SeqCst, |state| match state {
        FREE => Some(ENDING),
        HELD => Some(signal),
        _ => None,
    });
    if before == Ok(FREE) || FAULTS.contains(&signal) {
        end_by(signal);
    }
}

fn end_by(signal: i32) -> ! {
    remove_all();
    // SAFETY: a handler may make these calls, and they touch no memory.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        // A container's first process is not ended by its own signal.
        libc::_exit(128 + signal)
    }
}
