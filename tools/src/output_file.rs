//! A file that appears whole or not at all.
//!
//! It is written under a temporary name beside its destination, and renamed at the end. An
//! error, a panic or a signal that ends the process removes the temporary.
//!
//! A file that is mounted by itself, as by Docker's `-v file:file`, cannot be renamed over, and its folder
//! may not be writable. Such a file is overwritten in place, once all of its contents are ready.

use crate::problem::bad_input;
use anyhow::{Context, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// `None` until signals are being watched. The lock is held while a temporary is made or renamed.
static TEMPORARIES: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);

fn temporaries() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    TEMPORARIES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How the contents reach their place.
enum Delivery {
    /// They are written straight to a pipe or a device.
    Direct,
    /// From this temporary, to this destination.
    Rename(TempPath, PathBuf),
    /// From a file with no name, into the destination.
    Overwrite,
}

pub struct OutputFile {
    pub file: File,
    delivery: Delivery,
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
                return Ok(Self { file, delivery: Delivery::Direct, name: path.into() });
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
        let (file, temporary) = match builder.tempfile_in(folder) {
            Ok(temporary) => temporary.into_parts(),
            Err(error) if existing.is_some() && is_forbidden(&error) => {
                return Ok(Self {
                    file: unnamed_file()?,
                    delivery: Delivery::Overwrite,
                    name: path.into(),
                });
            }
            Err(error) => return Err(explain_folder(error.kind())),
        };
        temporaries.get_or_insert_default().push(temporary.to_path_buf());
        if let Some(existing) = existing {
            // Only root may keep another's ownership, and some file systems have no modes.
            let _ = fchown(&file, Some(existing.uid()), Some(existing.gid()));
            let _ = file.set_permissions(existing.permissions());
        }
        Ok(Self { file, delivery: Delivery::Rename(temporary, destination), name: path.into() })
    }

    /// Whether this is a pipe or a device, where what is written cannot be taken back.
    pub fn is_stream(&self) -> bool {
        matches!(self.delivery, Delivery::Direct)
    }

    /// The context of an error.
    pub fn writing(&self) -> String {
        format!("writing {}", self.name.display())
    }

    /// Claims the disk space, so that a full disk shows before the work and the writes go faster.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        if self.is_stream() {
            Ok(())
        } else {
            claim(&self.file, bytes as u64, 0).context(self.writing())
        }
    }

    /// Puts the file in place.
    pub fn commit(self) -> Result<()> {
        let (writing, Self { file, delivery, name }) = (self.writing(), self);
        let _no_signal_meanwhile = temporaries();
        match delivery {
            Delivery::Direct => Ok(()),
            Delivery::Overwrite => overwrite(&name, file),
            Delivery::Rename(temporary, destination) => {
                close(file).and_then(|()| match temporary.persist(&destination) {
                    Err(refusal) if is_forbidden(&refusal.error) => {
                        overwrite(&destination, File::open(&refusal.path)?)
                    }
                    renamed => renamed.map_err(|failure| failure.error),
                })
            }
        }
        .context(writing)
    }

    pub fn commit_with(mut self, contents: &str) -> Result<()> {
        self.file.write_all(contents.as_bytes()).with_context(|| self.writing())?;
        self.commit()
    }
}

/// The space is claimed first, so that a full disk leaves the old contents as they were.
fn overwrite(destination: &Path, mut contents: File) -> io::Result<()> {
    let (mut file, length) =
        (File::options().write(true).open(destination)?, contents.metadata()?.len());
    claim(&file, length, libc::FALLOC_FL_KEEP_SIZE)?;
    contents.rewind()?;
    io::copy(&mut contents, &mut file)?;
    file.set_len(length)?;
    close(file)
}

fn claim(file: &File, bytes: u64, mode: i32) -> io::Result<()> {
    // SAFETY: the descriptor is open, and the call touches no memory.
    let has_failed =
        unsafe { libc::fallocate(file.as_raw_fd(), mode, 0, bytes.try_into().unwrap_or(i64::MAX)) }
            != 0;
    // Any other error means that the file system cannot do this.
    has_failed.then(io::Error::last_os_error).filter(is_out_of_space).map_or(Ok(()), Err)
}

/// In the temporary folder, or in memory where a container has nothing writable.
fn unnamed_file() -> io::Result<File> {
    tempfile::tempfile().or_else(|_| {
        // SAFETY: the name is a C string, and a descriptor that the call returns is new and ours.
        unsafe {
            match libc::syscall(libc::SYS_memfd_create, c"vecadd".as_ptr(), libc::MFD_CLOEXEC) {
                ..0 => Err(io::Error::last_os_error()),
                descriptor => Ok(File::from_raw_fd(descriptor as i32)),
            }
        }
    })
}

/// Whether a folder refuses a new name, or a mount refuses to be replaced.
fn is_forbidden(error: &io::Error) -> bool {
    use ErrorKind::{CrossesDevices, PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), CrossesDevices | PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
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
