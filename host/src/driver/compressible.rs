//! Device memory whose data the GPU compresses, with no loss, between the L2 cache and the memory.

use super::result::{CallResult, raw};
use crate::base::DevicePointer;
use std::ffi::c_void;

const GENERIC_COMPRESSION_SUPPORTED: u32 = 107;
const ON_DEVICE: u32 = 1;
const PINNED: u32 = 1;
const GENERIC_COMPRESSION: u8 = 1;
const READ_AND_WRITE: u32 = 3;

/// `CUmemAllocationProp`.
#[derive(Default)]
#[repr(C)]
struct Properties {
    allocation_type: u32,
    handle_types: u32,
    location: [u32; 2],
    windows_metadata: usize,
    compression: u8,
    other_flags: [u8; 7],
}

/// Its context must be current when it is made and dropped.
#[derive(Debug)]
pub struct CompressibleBlock {
    pub start: DevicePointer,
    /// A whole number of the driver's pages.
    pub bytes: usize,
    is_mapped: bool,
}

impl CompressibleBlock {
    /// `None` where the card or the driver will not compress.
    pub fn allocate(device: i32, bytes: usize) -> CallResult<Option<Self>> {
        let mut properties = Properties {
            allocation_type: PINNED,
            location: [ON_DEVICE, device as u32],
            compression: GENERIC_COMPRESSION,
            ..Properties::default()
        };
        let properties_at: *mut c_void = (&raw mut properties).cast();
        let (mut is_supported, mut page, mut handle) = (0i32, 0usize, 0u64);
        // SAFETY: the struct has the layout of `cuda.h`, and each result has room. The handle is
        // released once, and a mapping keeps its memory after that.
        unsafe {
            let answer = (&raw mut is_supported).cast();
            raw!(cuDeviceGetAttribute(answer, GENERIC_COMPRESSION_SUPPORTED, device))?;
            if is_supported == 0 {
                return Ok(None);
            }
            raw!(cuMemGetAllocationGranularity((&raw mut page).cast(), properties_at, 0))?;
            let bytes = bytes.next_multiple_of(page.max(1));
            raw!(cuMemCreate((&raw mut handle).cast(), bytes, properties_at, 0))?;
            // The driver may have given ordinary memory instead.
            let block = raw!(cuMemGetAllocationPropertiesFromHandle(properties_at, handle))
                .and_then(|()| {
                    let is_granted = properties.compression == GENERIC_COMPRESSION;
                    is_granted.then(|| Self::map(device, handle, bytes)).transpose()
                });
            raw!(cuMemRelease(handle)).and(block)
        }
    }

    /// # Safety
    /// `handle` is this many bytes of that device's memory.
    unsafe fn map(device: i32, handle: u64, bytes: usize) -> CallResult<Self> {
        let (mut start, mut access) = (0u64, [ON_DEVICE, device as u32, READ_AND_WRITE]);
        // SAFETY: the range is reserved for the caller's memory, and `access` is a `CUmemAccessDesc`.
        unsafe {
            raw!(cuMemAddressReserve((&raw mut start).cast(), bytes, 0, 0, 0))?;
            let mut block = Self { start: DevicePointer(start), bytes, is_mapped: false };
            raw!(cuMemMap(start, bytes, 0, handle, 0))?;
            block.is_mapped = true;
            raw!(cuMemSetAccess(start, bytes, access.as_mut_ptr().cast(), 1)).map(|()| block)
        }
    }
}

impl Drop for CompressibleBlock {
    fn drop(&mut self) {
        // SAFETY: `map` reserved and mapped this range. Its owner has waited for its users.
        unsafe {
            if self.is_mapped {
                let _ = raw!(cuMemUnmap(self.start.0, self.bytes));
            }
            let _ = raw!(cuMemAddressFree(self.start.0, self.bytes));
        }
    }
}
