//! The CPU.

use std::ptr::null_mut;
use windows_sys::Win32::System::Registry::{HKEY_LOCAL_MACHINE, RRF_RT_REG_SZ, RegGetValueW};
use windows_sys::Win32::System::SystemInformation::{
    GetLogicalProcessorInformation, RelationCache, SYSTEM_LOGICAL_PROCESSOR_INFORMATION,
};
use windows_sys::w;

/// Its model's name, if the system knows it.
pub fn name() -> Option<String> {
    let (key, value) =
        (w!(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"), w!("ProcessorNameString"));
    let mut name = [0u16; 256];
    let mut bytes = size_of_val(&name) as u32;
    // SAFETY: both names end in a zero, and `name` has the size that the call is told.
    let error = unsafe {
        RegGetValueW(
            HKEY_LOCAL_MACHINE,
            key,
            value,
            RRF_RT_REG_SZ,
            null_mut(),
            name.as_mut_ptr().cast(),
            &mut bytes,
        )
    };
    (error == 0).then(|| String::from_utf16_lossy(&name).trim_matches(['\0', ' ']).into())
}

/// The bytes in its largest cache.
pub fn largest_cache() -> Option<usize> {
    // The call describes at most 64 cores, with a few records each.
    let mut records = vec![SYSTEM_LOGICAL_PROCESSOR_INFORMATION::default(); 1024];
    let mut bytes = size_of_val(&records[..]) as u32;
    // SAFETY: the records have the size that the call is told, and one about a cache holds a cache's figures.
    unsafe {
        GetLogicalProcessorInformation(records.as_mut_ptr(), &mut bytes);
        let caches = records.iter().filter(|record| record.Relationship == RelationCache);
        caches.map(|record| record.Anonymous.Cache.Size as usize).max()
    }
}
