//! A file that appears whole or not at all.
//!
//! It is written under a temporary name beside its destination, and renamed at the end. An
//! error, a panic or a signal that ends the process removes the temporary.
//!
//! Some files cannot be replaced without loss: one that is mounted by itself, as by Docker's
//! `-v file:file`, one whose folder is not writable, and one whose group or attributes we may not give to
//! another. Such a file is overwritten in place, once all of its contents are ready.

use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf, is_separator};
use tempfile::TempPath;
use vecadd_arrays::{Name, bad_input};
use vecadd_platform::file::{self as system, close};
use vecadd_platform::{FileKind, temporaries};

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
            let message = format!("cannot write {}: {error}", Name::of(path));
            if is_out_of_space(&error) { anyhow::anyhow!(message) } else { bad_input!("{message}") }
        })
    }

    fn open(path: &Path) -> io::Result<Self> {
        let with = |file, delivery| Ok(Self { file, delivery, name: path.into() });
        // A rename would succeed on a read-only file too, so ask as a plain write would.
        let existing = match File::options().append(true).open(path) {
            _ if path.to_string_lossy().ends_with(is_separator) || path.is_dir() => {
                return Err(ErrorKind::IsADirectory.into());
            }
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Ok(file)
                if system::kind_of(&file)? != FileKind::Regular
                    || system::names_open_file(path) =>
            {
                return with(file, Delivery::Direct);
            }
            opened => Some(opened?),
        };
        let destination = follow_links(path);
        let folder = destination.parent().unwrap_or(Path::new(""));

        let mut held = temporaries::hold();
        let create = |path: &Path| system::create_new(path, existing.is_some());
        let (file, temporary) =
            match tempfile::Builder::new().prefix(".vecadd-").make_in(folder, create) {
                Ok(temporary) => temporary.into_parts(),
                Err(error) if existing.is_some() && is_forbidden(&error) => {
                    let unnamed = tempfile::tempfile().or_else(|_| system::create_in_memory())?;
                    return with(unnamed, Delivery::Overwrite);
                }
                Err(error) => return Err(explain_folder(error.kind())),
            };
        held.remove_at_end(&temporary);
        match existing.map(|old| system::take_attributes(&file, &old)) {
            // The temporary loses its name here, and stays open.
            Some(Err(_)) => with(file, Delivery::Overwrite),
            _ => with(file, Delivery::Rename(temporary, destination)),
        }
    }

    /// Whether this is a pipe or a device, where what is written cannot be taken back.
    pub fn is_stream(&self) -> bool {
        matches!(self.delivery, Delivery::Direct)
    }

    pub fn replaces_a_file(&self) -> bool {
        self.name.is_file()
    }

    /// The context of an error.
    pub fn writing(&self) -> String {
        format!("writing {}", Name::of(&self.name))
    }

    /// Claims the disk space, so that a full disk shows before the work and the writes go faster.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        if self.is_stream() {
            Ok(())
        } else {
            claim(&self.file, bytes as u64, false).context(self.writing())
        }
    }

    /// Puts the file in place.
    pub fn commit(self) -> Result<()> {
        let (writing, Self { file, delivery, name }) = (self.writing(), self);
        let _no_signal_meanwhile = temporaries::hold();
        match delivery {
            Delivery::Direct => Ok(()),
            Delivery::Overwrite => overwrite(&name, file),
            Delivery::Rename(temporary, destination) => {
                close(file).and_then(|()| match system::replace(&temporary, &destination) {
                    Err(refusal) if is_forbidden(&refusal) => {
                        overwrite(&destination, File::open(&temporary)?)
                    }
                    replaced => replaced,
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
    claim(&file, length, true)?;
    contents.rewind()?;
    io::copy(&mut contents, &mut file)?;
    file.set_len(length)?;
    close(file)
}

fn claim(file: &File, bytes: u64, keeps_length: bool) -> io::Result<()> {
    // Any other error means that the file system cannot do this.
    system::claim_space(file, bytes, keeps_length).err().filter(is_out_of_space).map_or(Ok(()), Err)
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

/// So that a link is written through, and not replaced. Opening it has ruled out a loop.
fn follow_links(path: &Path) -> PathBuf {
    match fs::read_link(path) {
        Ok(target) => follow_links(&path.with_file_name("").join(target)),
        Err(_) => path.into(),
    }
}
