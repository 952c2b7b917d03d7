//! The host's memory.

use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

/// The bytes that this process can still use without paging.
pub fn available() -> Option<u128> {
    let mut status =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the call only writes the struct that it is lent, which states its own size.
    let is_known = unsafe { GlobalMemoryStatusEx(&mut status) } != 0;
    is_known.then(|| status.ullAvailPhys.min(status.ullAvailPageFile).into())
}

/// There is no `ulimit` here.
pub fn room_under_ulimit() -> Option<u128> {
    None
}

/// Does nothing, since large pages need a privilege that programs do not have.
pub fn ask_for_huge_pages<T>(_memory: &mut [T]) {}
