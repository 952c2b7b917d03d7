//! Removes temporary files when Ctrl+C, Ctrl+Break or a closed console ends the process.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::core::BOOL;

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While this lives, a request to end the process waits.
pub struct Hold(MutexGuard<'static, Vec<PathBuf>>);

/// For the time in which a temporary is made, or is put in its place.
pub fn hold() -> Hold {
    static WATCHING: Once = Once::new();
    // SAFETY: the handler runs on a thread of its own, like any other code.
    WATCHING.call_once(|| _ = unsafe { SetConsoleCtrlHandler(Some(handle), true.into()) });
    Hold(PATHS.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Hold {
    /// Has this file removed if the process is ended.
    pub fn remove_at_end(&mut self, path: &Path) {
        self.0.push(path.into());
    }
}

/// Removes them now, unless one is being made or put in its place.
pub fn remove_all() {
    if let Ok(paths) = PATHS.try_lock() {
        remove(&paths);
    }
}

fn remove(paths: &[PathBuf]) {
    paths.iter().for_each(|path| _ = std::fs::remove_file(path));
}

extern "system" fn handle(_event: u32) -> BOOL {
    let held = hold();
    remove(&held.0);
    // No more may be made before the next handler, which is the system's, ends the process.
    std::mem::forget(held);
    false.into()
}
