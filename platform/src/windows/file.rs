//! What `std` cannot do to a file on both systems.

use crate::kinds::FileKind;
use same_file::Handle;
use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::FileExt;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::Path;
use std::ptr::null;
use std::time::Duration;
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ALLOCATION_INFO, FILE_TYPE_DISK, FILE_TYPE_PIPE, FileAllocationInfo, GetFileType,
    REPLACEFILE_IGNORE_MERGE_ERRORS, ReplaceFileW, SetFileInformationByHandle,
};

/// What an open file is. `Metadata` would call a pipe a file.
pub fn kind_of(file: &File) -> io::Result<FileKind> {
    // SAFETY: the handle is open, and the call touches no memory.
    Ok(match unsafe { GetFileType(file.as_raw_handle()) } {
        FILE_TYPE_DISK => FileKind::Regular,
        FILE_TYPE_PIPE => FileKind::Pipe,
        _ => FileKind::Device,
    })
}

/// Standard input, with no buffer.
pub fn standard_input() -> io::Result<File> {
    io::stdin().as_handle().try_clone_to_owned().map(File::from)
}

/// Whether this is the file that standard output goes to, under any name.
pub fn is_standard_output(path: &Path) -> bool {
    let is_console =
        ["CON", "CONOUT$"].iter().any(|name| path.as_os_str().eq_ignore_ascii_case(name));
    // Opening a named pipe would use up its one connection.
    let is_same_file = || {
        !path.to_string_lossy().starts_with(r"\\.\")
            && matches!((Handle::stdout(), Handle::from_path(path)), (Ok(ours), Ok(other)) if ours == other)
    };
    if is_console { io::stdout().is_terminal() } else { is_same_file() }
}

/// No path here stands for a file that a process has open.
pub fn names_open_file(_path: &Path) -> bool {
    false
}

/// Fills `out` from a place in the file. Threads may do so at once.
pub fn read_exact_at(file: &File, out: &mut [u8], place: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < out.len() {
        match file.seek_read(&mut out[filled..], place + filled as u64)? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}

/// Makes a file, which has its folder's access list.
pub fn create_new(path: &Path, _is_private: bool) -> io::Result<File> {
    File::create_new(path)
}

/// There is no such file here.
pub fn create_in_memory() -> io::Result<File> {
    Err(io::Error::other("neither its folder nor the temporary folder is writable"))
}

/// Does nothing, since [`replace`] passes the attributes on.
pub fn take_attributes(_new: &File, _old: &File) -> io::Result<()> {
    Ok(())
}

/// Gives `new` the name `destination`, and the access list and the streams of a file that has that name.
///
/// That fails while another program has either open. A virus scanner soon lets go, so it is tried for a second.
pub fn replace(new: &Path, destination: &Path) -> io::Result<()> {
    const IN_USE: [i32; 2] = [ERROR_ACCESS_DENIED as i32, ERROR_SHARING_VIOLATION as i32];
    for _ in 0..20 {
        match replace_once(new, destination) {
            Err(error) if error.raw_os_error().is_some_and(|code| IN_USE.contains(&code)) => {
                std::thread::sleep(Duration::from_millis(50));
            }
            outcome => return outcome,
        }
    }
    Err(io::Error::other("another program has it open, or you may not delete it"))
}

/// With no name for a backup, `ReplaceFileW` can delete the old file and then fail.
fn replace_once(new: &Path, destination: &Path) -> io::Result<()> {
    let backup = new.with_added_extension("old");
    let [from, to, aside] = [new, destination, &backup]
        .map(|path| Vec::from_iter(path.as_os_str().encode_wide().chain([0])));
    let flags = REPLACEFILE_IGNORE_MERGE_ERRORS;
    // SAFETY: the three names end in a zero, and the other pointers may be null.
    let is_replaced =
        unsafe { ReplaceFileW(to.as_ptr(), from.as_ptr(), aside.as_ptr(), flags, null(), null()) }
            != 0;
    // However that fails, `new` is still there. It always does if there is nothing to replace.
    let replaced = if is_replaced { Ok(()) } else { fs::rename(new, destination) };
    if replaced.is_ok() {
        let _if_it_is_held_open_it_stays = fs::remove_file(&backup);
    } else if backup.exists() && fs::rename(&backup, destination).is_err() {
        return Err(io::Error::other(format!("its old contents are now in {}", backup.display())));
    }
    replaced
}

/// Sets disk space aside. The file keeps its length.
pub fn claim_space(file: &File, bytes: u64, _keeps_length: bool) -> io::Result<()> {
    // Less than the file has would cut it short.
    let wanted = FILE_ALLOCATION_INFO {
        AllocationSize: bytes.max(file.metadata()?.len()).try_into().unwrap_or(i64::MAX),
    };
    let (address, size) = ((&raw const wanted).cast(), size_of_val(&wanted) as u32);
    // SAFETY: the handle is open, and the struct is of the class that is named.
    match unsafe {
        SetFileInformationByHandle(file.as_raw_handle(), FileAllocationInfo, address, size)
    } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Closing reports no error here. A full disk shows when the file is written.
pub fn close(file: File) -> io::Result<()> {
    drop(file);
    Ok(())
}
