//! Device memory whose data the GPU compresses, with no loss, between the L2 cache and the memory.

use super::header::*;
use super::result::{CallResult, raw};
use crate::base::DevicePointer;
use std::ffi::c_void;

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
        let mut properties = CUmemAllocationProp {
            r#type: CU_MEM_ALLOCATION_TYPE_PINNED,
            location: CUmemLocation::on(device),
            allocFlags__compressionType: CU_MEM_ALLOCATION_COMP_GENERIC,
            ..Default::default()
        };
        let properties_at: *mut c_void = (&raw mut properties).cast();
        let (mut is_supported, mut page, mut handle) = (0i32, 0usize, 0u64);
        // SAFETY: the struct has the layout of `cuda.h`, and each result has room. The handle is
        // released once, and a mapping keeps its memory after that.
        unsafe {
            let answer = (&raw mut is_supported).cast();
            raw!(cuDeviceGetAttribute(
                answer,
                CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED,
                device
            ))?;
            if is_supported == 0 {
                return Ok(None);
            }
            raw!(cuMemGetAllocationGranularity((&raw mut page).cast(), properties_at, 0))?;
            let bytes = bytes.next_multiple_of(page.max(1));
            raw!(cuMemCreate((&raw mut handle).cast(), bytes, properties_at, 0))?;
            // The driver may have given ordinary memory instead.
            let block = raw!(cuMemGetAllocationPropertiesFromHandle(properties_at, handle))
                .and_then(|()| {
                    let is_granted =
                        properties.allocFlags__compressionType == CU_MEM_ALLOCATION_COMP_GENERIC;
                    is_granted.then(|| Self::map(device, handle, bytes)).transpose()
                });
            raw!(cuMemRelease(handle)).and(block)
        }
    }

    /// # Safety
    /// `handle` is this many bytes of that device's memory.
    unsafe fn map(device: i32, handle: u64, bytes: usize) -> CallResult<Self> {
        let (mut start, location) = (0u64, CUmemLocation::on(device));
        let mut access = CUmemAccessDesc { location, flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
        // SAFETY: the range is reserved for the caller's memory, and `access` is the call's struct.
        unsafe {
            raw!(cuMemAddressReserve((&raw mut start).cast(), bytes, 0, 0, 0))?;
            let mut block = Self { start: DevicePointer(start), bytes, is_mapped: false };
            raw!(cuMemMap(start, bytes, 0, handle, 0))?;
            block.is_mapped = true;
            raw!(cuMemSetAccess(start, bytes, (&raw mut access).cast(), 1)).map(|()| block)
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
