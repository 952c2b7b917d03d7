//! Lets code that runs on stacks of its own survive an overflow of one.

use libc::{SA_NODEFER, SA_ONSTACK, SA_SIGINFO, SIGSEGV, c_void, siginfo_t};
use std::mem::{transmute, zeroed};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

const HANDLER_STACK_BYTES: usize = 64 << 10;

/// Whom to ask about a fault, and the handler that there was before ours.
static HANDLERS: OnceLock<(unsafe fn(usize), libc::sigaction)> = OnceLock::new();

/// From now on, `escape` is given the address of any overflow on this thread. If it returns, or the fault is of another
/// kind, that is handled as it was before. Every call must give the same function.
///
/// # Safety
/// `escape` may be called from a signal's handler, on any thread and with any address.
pub unsafe fn catch_with(escape: unsafe fn(usize)) {
    thread_local!(static STACK: HandlerStack = HandlerStack::unless_there_is_one());
    let _ = STACK.try_with(|_| ());
    static INSTALLED: std::sync::Once = std::sync::Once::new();
    // SAFETY: zeros are a `sigaction`, and the handler has the signature that `SA_SIGINFO` asks for.
    INSTALLED.call_once(|| unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(SIGSEGV, null(), &mut action);
        HANDLERS.get_or_init(|| (escape, action));
        action.sa_sigaction = handle as extern "C" fn(_, _, _) as libc::sighandler_t;
        // A handler that is left by a jump must not have blocked anything.
        (action.sa_flags, action.sa_mask) = (SA_SIGINFO | SA_ONSTACK | SA_NODEFER, zeroed());
        libc::sigaction(SIGSEGV, &action, null_mut());
    });
}

extern "C" fn handle(signal: i32, details: *mut siginfo_t, context: *mut c_void) {
    let Some((escape, before)) = HANDLERS.get() else { return };
    // SAFETY: a signal with a positive code is a fault, which has an address. `catch_with` was promised that `escape`
    // takes any, and the earlier handler's flags give its signature.
    unsafe {
        if (*details).si_code > 0 {
            escape((*details).si_addr().addr());
        }
        match before.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::sigaction(signal, before, null_mut());
                libc::raise(signal);
            }
            handler if before.sa_flags & SA_SIGINFO != 0 => {
                transmute::<usize, extern "C" fn(i32, *mut siginfo_t, *mut c_void)>(handler)(
                    signal, details, context,
                )
            }
            handler => transmute::<usize, extern "C" fn(i32)>(handler)(signal),
        }
    }
}

/// The handler cannot run on a stack that is full. Rust gives threads another, but not in a library of a C program.
struct HandlerStack(Vec<u8>);

impl HandlerStack {
    fn unless_there_is_one() -> Self {
        if current_stack().ss_flags & libc::SS_DISABLE == 0 {
            return Self(Vec::new());
        }
        let mut room = vec![0u8; HANDLER_STACK_BYTES];
        let stack =
            libc::stack_t { ss_sp: room.as_mut_ptr().cast(), ss_flags: 0, ss_size: room.len() };
        // SAFETY: the room is taken out of use before it is freed.
        unsafe { libc::sigaltstack(&stack, null_mut()) };
        Self(room)
    }
}

impl Drop for HandlerStack {
    fn drop(&mut self) {
        let stack = current_stack();
        if stack.ss_sp == self.0.as_mut_ptr().cast() {
            // SAFETY: it only stops the use of our room.
            unsafe {
                libc::sigaltstack(
                    &libc::stack_t { ss_flags: libc::SS_DISABLE, ..stack },
                    null_mut(),
                )
            };
        }
    }
}

fn current_stack() -> libc::stack_t {
    let mut stack = libc::stack_t { ss_sp: null_mut(), ss_flags: 0, ss_size: 0 };
    // SAFETY: it only asks.
    unsafe { libc::sigaltstack(null(), &mut stack) };
    stack
}
