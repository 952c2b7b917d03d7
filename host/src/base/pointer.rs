//! Untyped addresses. The host's and the GPU's are different types, so they cannot be mixed up.

/// An address of either side.
pub trait Pointer: Copy + PartialEq {
    /// The address in a kernel's argument.
    fn at(address: usize) -> Self;

    /// The address as a number.
    fn address(self) -> usize;

    /// The address this many bytes on.
    fn offset(self, bytes: usize) -> Self;
}

/// An address that the CPU can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostPointer(*mut u8);

// SAFETY: it is only an address. Whatever uses the memory is `unsafe`, and rules out races itself.
unsafe impl Send for HostPointer {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostPointer {}

impl HostPointer {
    pub fn new<T>(pointer: *const T) -> Self {
        Self(pointer.cast_mut().cast())
    }

    pub fn cast<T>(self) -> *mut T {
        self.0.cast()
    }

    /// The address at which a kernel reaches this memory, which must be pinned or, for a kernel
    /// that runs on the CPU, any. CUDA gives both sides one address space, so it is the same number.
    pub fn as_seen_by_kernels(self) -> DevicePointer {
        DevicePointer(self.0.expose_provenance() as u64)
    }
}

impl Pointer for HostPointer {
    fn at(address: usize) -> Self {
        Self(std::ptr::with_exposed_provenance_mut(address))
    }

    fn address(self) -> usize {
        self.0.addr()
    }

    fn offset(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

/// An address that a kernel can use: a `CUdeviceptr`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DevicePointer(pub u64);

impl DevicePointer {
    /// The address as a kernel's argument holds it. The host must not follow it.
    pub fn for_kernel<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.address())
    }
}

impl Pointer for DevicePointer {
    fn at(address: usize) -> Self {
        Self(address as u64)
    }

    fn address(self) -> usize {
        self.0 as usize
    }

    fn offset(self, bytes: usize) -> Self {
        Self(self.0 + bytes as u64)
    }
}
