//! Decides which code the caller of a forwarded function sees.
//!
//! cust links against the driver's functions by name, and `functions.rs` defines those names. Any
//! other code that is linked statically into the program reaches the same definitions. It gets the
//! driver's true code. cust must never get one that its enum lacks.

use super::codes::{self, SUCCESS, UNKNOWN};
use std::cell::Cell;

/// A function of the driver's, and the code with which it failed.
type Failure = (&'static str, u32);

thread_local! {
    /// `None` outside our own calls of cust. Within one, the driver's last failure, if it had any.
    static LAST_FAILURE: Cell<Option<Option<Failure>>> = const { Cell::new(None) };
}

/// Runs code that calls cust. Also returns the last driver call that failed in it, with its true code.
pub fn through_cust<T>(calls: impl FnOnce() -> T) -> (T, Option<Failure>) {
    let outer = LAST_FAILURE.replace(Some(None));
    (calls(), LAST_FAILURE.replace(outer).flatten())
}

/// What a forwarded function returns, when the driver returned `code`.
pub fn code_for_caller(function: &'static str, code: u32) -> u32 {
    if code == SUCCESS { code } else { failure_for_caller(function, code) }
}

#[cold]
fn failure_for_caller(function: &'static str, code: u32) -> u32 {
    let is_our_call = LAST_FAILURE.get().is_some();
    if is_our_call {
        LAST_FAILURE.set(Some(Some((function, code))));
    }
    // With this feature we hand out cust's safe API, whose calls cannot be told from others'.
    let may_be_cust = is_our_call || cfg!(feature = "cust");
    if may_be_cust && !codes::is_known_to_cust(code) { UNKNOWN } else { code }
}
