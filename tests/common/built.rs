//! Finds the fake libraries, which cargo builds beside the tests.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;

/// `what` is "driver" or "nvml".
pub fn fake(what: &str) -> PathBuf {
    let name = format!("{DLL_PREFIX}vecadd_fake_{what}{DLL_SUFFIX}");
    let path = std::env::current_exe().unwrap().with_file_name(name);
    assert!(path.exists(), "{path:?} was not built");
    path
}
