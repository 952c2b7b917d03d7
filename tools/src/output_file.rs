//! A file that appears whole or not at all.
//!
//! It is written under a temporary name beside its destination, and renamed at the end. An
//! error, a panic or a signal that ends the process removes the temporary.

use crate::problem::bad_input;
use anyhow::{Context, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// `None` until signals are being watched. The lock is held while a temporary is made or renamed.
static TEMPORARIES: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);

fn temporaries() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    TEMPORARIES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct OutputFile {
    pub file: File,
    /// The temporary and its destination. `None` for a pipe or a device, which cannot be replaced.
    rename: Option<(TempPath, PathBuf)>,
    name: PathBuf,
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).map_err(|error| {
            let message = format!("cannot write {}: {error}", path.display());
            if is_out_of_space(&error) { anyhow::anyhow!(message) } else { bad_input!("{message}") }
        })
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        if let Some(existing) = &existing {
            // A rename would succeed on a read-only file too, so ask as a plain write would.
            let file = File::options().append(true).open(path)?;
            let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
                .iter()
                .any(|dir| path.starts_with(dir));
            if !existing.is_file() || is_descriptor {
                return Ok(Self { file, rename: None, name: path.into() });
            }
        } else if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(ErrorKind::IsADirectory.into());
        }
        let destination = follow_links(path);
        let folder = destination.parent().unwrap_or(Path::new(""));

        let mut temporaries = temporaries();
        if temporaries.is_none() {
            remove_temporaries_on_signals()?;
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(".vecadd-").permissions(Permissions::from_mode(0o666));
        let (file, temporary) =
            builder.tempfile_in(folder).map_err(|error| explain_folder(error.kind()))?.into_parts();
        temporaries.get_or_insert_default().push(temporary.to_path_buf());
        if let Some(existing) = existing {
            // Only root may keep another's ownership, and some file systems have no modes.
            let _ = fchown(&file, Some(existing.uid()), Some(existing.gid()));
            let _ = file.set_permissions(existing.permissions());
        }
        Ok(Self { file, rename: Some((temporary, destination)), name: path.into() })
    }

    /// Whether this is a pipe or a device, where what is written cannot be taken back.
    pub fn is_stream(&self) -> bool {
        self.rename.is_none()
    }

    /// The context of an error.
    pub fn writing(&self) -> String {
        format!("writing {}", self.name.display())
    }

    /// Claims the disk space, so that a full disk shows before the work and the writes go faster.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        let (descriptor, bytes) = (self.file.as_raw_fd(), bytes.try_into().unwrap_or(i64::MAX));
        // SAFETY: the descriptor is open, and the call touches no memory.
        if self.is_stream() || unsafe { libc::fallocate(descriptor, 0, 0, bytes) } == 0 {
            return Ok(());
        }
        match io::Error::last_os_error() {
            error if is_out_of_space(&error) => Err(error).context(self.writing()),
            _not_supported_here => Ok(()),
        }
    }

    /// Puts the file in place.
    pub fn commit(self) -> Result<()> {
        let writing = self.writing();
        let Some((temporary, destination)) = self.rename else { return Ok(()) };
        close(self.file).with_context(|| writing.clone())?;
        let _no_signal_meanwhile = temporaries();
        temporary.persist(destination).map_err(|failure| failure.error).context(writing)
    }

    pub fn commit_with(mut self, contents: &str) -> Result<()> {
        self.file.write_all(contents.as_bytes()).with_context(|| self.writing())?;
        self.commit()
    }
}

/// tempfile's own message would name the temporary.
fn explain_folder(kind: ErrorKind) -> io::Error {
    match kind {
        ErrorKind::NotFound => io::Error::new(kind, "its folder does not exist"),
        ErrorKind::PermissionDenied => io::Error::new(kind, "its folder is not writable"),
        _ => kind.into(),
    }
}

fn is_out_of_space(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

/// Dropping a `File` would hide the error by which a network file system reports a full disk.
fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is ours, and is closed once.
    match unsafe { libc::close(file.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// So that a link is written through, and not replaced. `metadata` has ruled out a loop.
fn follow_links(path: &Path) -> PathBuf {
    match fs::read_link(path) {
        Ok(target) => follow_links(&path.with_file_name("").join(target)),
        Err(_) => path.into(),
    }
}

/// As under `nohup`, or in a script's background job.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: with no new action, `sigaction` only reports, into a struct for which zeros are valid.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

fn remove_temporaries_on_signals() -> io::Result<()> {
    let fatal = [SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGXFSZ];
    let mut signals = Signals::new(fatal.into_iter().filter(|&signal| !is_ignored(signal)))?;
    std::thread::Builder::new().spawn(move || {
        // Once caught, SIGXFSZ leaves the write to fail, like a full disk.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let temporaries = temporaries();
            for path in temporaries.iter().flatten() {
                let _ = fs::remove_file(path);
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
