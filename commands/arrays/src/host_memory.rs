//! Refuses work that cannot fit in memory. Linux would grant the allocation, and kill us later.

use crate::problem::bad_input;
use crate::units;
use anyhow::Result;

const SURE_TO_FIT: u128 = 1 << 16;

/// The bytes that this process can still use.
pub fn available() -> u128 {
    vecadd_platform::memory::available().unwrap_or(isize::MAX as u128)
}

pub fn require(bytes: u128, what: &str) -> Result<()> {
    // Asking the system reads several files, which takes longer than any work on so little.
    let available = if bytes <= SURE_TO_FIT { bytes } else { available() };
    require_within(bytes, available, what, "host memory")
}

pub fn require_within(needed: u128, available: u128, what: &str, memory: &str) -> Result<()> {
    if needed <= available {
        return Ok(());
    }
    let (needed, available) = (units::bytes(needed), units::bytes(available));
    Err(bad_input!(
        "{what} cannot fit: it needs {needed} of {memory}, and {available} is free\n  use less data, or free some memory"
    ))
}
