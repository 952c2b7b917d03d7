//! What `std` cannot do to a file on both systems.

use crate::kinds::FileKind;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;
use xattr::FileExt as _;

/// These vouch for a file's contents, so they must not pass to other contents.
const ATTRIBUTES_OF_CONTENTS: [&str; 3] = ["security.capability", "security.ima", "security.evm"];

/// What an open file is.
pub fn kind_of(file: &File) -> io::Result<FileKind> {
    Ok(match file.metadata()?.file_type() {
        kind if kind.is_file() => FileKind::Regular,
        kind if kind.is_char_device() || kind.is_block_device() => FileKind::Device,
        _ => FileKind::Pipe,
    })
}

/// Standard input, with no buffer.
pub fn standard_input() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

/// Whether this is the file that standard output goes to, under any name.
pub fn is_standard_output(path: &Path) -> bool {
    let ours =
        io::stdout().as_fd().try_clone_to_owned().and_then(|copy| File::from(copy).metadata());
    matches!((ours, fs::metadata(path)), (Ok(a), Ok(b)) if (a.dev(), a.ino()) == (b.dev(), b.ino()))
}

/// Whether the path stands for a file that a process has open, so that replacing it would be no use.
pub fn names_open_file(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start))
}

/// Fills `out` from a place in the file. Threads may do so at once.
pub fn read_exact_at(file: &File, out: &mut [u8], place: u64) -> io::Result<()> {
    file.read_exact_at(out, place)
}

/// Makes a file. A private one is closed to others until [`take_attributes`] opens it.
pub fn create_new(path: &Path, is_private: bool) -> io::Result<File> {
    File::options()
        .read(true)
        .write(true)
        .create_new(true)
        .mode(if is_private { 0o600 } else { 0o666 })
        .open(path)
}

/// A file with no name, for a container that has no writable folder.
pub fn create_in_memory() -> io::Result<File> {
    // SAFETY: the name is a C string, and a descriptor that the call returns is new and ours.
    unsafe {
        // By its number, since glibc has had the function only since 2.27.
        match libc::syscall(libc::SYS_memfd_create, c"vecadd".as_ptr(), libc::MFD_CLOEXEC) {
            ..0 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor as i32)),
        }
    }
}

/// Readies `new` to replace `old`: with its group, extended attributes and mode, and as root with its
/// owner too. It fails if the group or an attribute would be lost.
pub fn take_attributes(new: &File, old: &File) -> io::Result<()> {
    let wanted = old.metadata()?;
    if fchown(new, Some(wanted.uid()), Some(wanted.gid())).is_err()
        && new.metadata()?.gid() != wanted.gid()
    {
        fchown(new, None, Some(wanted.gid()))?;
    }
    // A file system with no attributes has none to lose. The new file may have its folder's access list.
    let names = [old, new].into_iter().flat_map(|file| file.list_xattr().into_iter().flatten());
    for name in names.collect::<Vec<OsString>>() {
        match old.get_xattr(&name)? {
            _ if ATTRIBUTES_OF_CONTENTS.iter().any(|other| name == *other) => {}
            value if value == new.get_xattr(&name)? => {}
            Some(value) => new.set_xattr(&name, &value)?,
            None => new.remove_xattr(&name)?,
        }
    }
    // Some file systems have no modes.
    let _ = new.set_permissions(wanted.permissions());
    Ok(())
}

/// Gives `new` the name `destination`, in one step.
pub fn replace(new: &Path, destination: &Path) -> io::Result<()> {
    fs::rename(new, destination)
}

/// Sets disk space aside. The file may grow to that length, unless it `keeps_length`.
pub fn claim_space(file: &File, bytes: u64, keeps_length: bool) -> io::Result<()> {
    let (mode, bytes) = (
        if keeps_length { libc::FALLOC_FL_KEEP_SIZE } else { 0 },
        bytes.try_into().unwrap_or(i64::MAX),
    );
    // SAFETY: the descriptor is open, and the call touches no memory.
    checked(unsafe { libc::fallocate(file.as_raw_fd(), mode, 0, bytes) })
}

/// Dropping a `File` would hide the error by which a network file system reports a full disk.
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is ours, and is closed once.
    checked(unsafe { libc::close(file.into_raw_fd()) })
}

fn checked(result: i32) -> io::Result<()> {
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
