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
            action.sa_sigaction = handle as extern "C" fn(_, _, _) as libc::sighandler_t;
            action.sa_flags =
                libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK | libc::SA_NODEFER;
            libc::sigaction(signal, &action, null_mut());
        }
    }
}

extern "C" fn handle(signal: i32, details: &libc::siginfo_t, _context: *mut libc::c_void) {
    let before = STATE.fetch_update(SeqCst, SeqCst, |state| match state {
        FREE => Some(ENDING),
        HELD => Some(signal),
        _ => None,
    });
    if before == Ok(FREE) || (FAULTS.contains(&signal) && !is_from_another_process(details)) {
        end_by(signal);
    }
}

/// A fault of our own cannot wait, but `kill -ABRT` is a request like any other.
fn is_from_another_process(details: &libc::siginfo_t) -> bool {
    // SAFETY: a signal with such a code was sent by a process, so it holds the sender's id.
    details.si_code <= libc::SI_USER && unsafe { details.si_pid() != libc::getpid() }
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The child stops itself between making the file and naming it to the handler.
    #[test]
    fn a_signal_that_is_sent_while_a_temporary_is_made_waits_for_it() {
        for signal in FAULTS.into_iter().chain([libc::SIGUSR1]) {
            let folder = tempfile::tempdir().unwrap();
            let (path, mut status) = (folder.path().join("temporary"), 0);
            // SAFETY: no other test takes the hold's lock, glibc's allocator outlives a fork, and the
            // child never returns to the test harness. Only our own child is signalled.
            unsafe {
                let child = libc::fork();
                assert!(child >= 0);
                if child == 0 {
                    libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
                    let mut held = hold();
                    if std::fs::write(&path, "").is_ok() {
                        libc::raise(libc::SIGSTOP);
                    }
                    held.remove_at_end(&path);
                    drop(held);
                    libc::_exit(0);
                }
                libc::waitpid(child, &mut status, libc::WUNTRACED);
                assert!(libc::WIFSTOPPED(status));
                libc::kill(child, signal);
                libc::kill(child, libc::SIGCONT);
                libc::waitpid(child, &mut status, 0);
            }
            assert_eq!((libc::WTERMSIG(status), path.exists()), (signal, false));
        }
    }
}
