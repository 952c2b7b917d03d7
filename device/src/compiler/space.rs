//! Tells the GPU's compiler which memory an address is in.
//!
//! Where it cannot see that, each access must work it out, and may not pass an access to the other memory. rustc's LLVM heeds
//! this only before a kernel's first branch, or just before the access. NVIDIA's compiler must be told only of
//! an address that has come straight from inline PTX: it may break a function that tells it of another.

extern "C" {
    #[link_name = "llvm.assume"]
    fn assume(fact: bool);
    #[link_name = "llvm.nvvm.isspacep.global"]
    fn is_global(place: *const u8) -> bool;
    #[link_name = "llvm.nvvm.isspacep.shared"]
    fn is_shared(place: *const u8) -> bool;
}

/// # Safety
/// It is not in shared, local or constant memory. Any other address counts as global, even null.
#[inline(always)]
pub unsafe fn assume_global(start: *const u8) {
    // SAFETY: the caller guarantees it.
    unsafe { assume(is_global(start)) }
}

/// # Safety
/// It is in shared memory.
#[inline(always)]
pub unsafe fn assume_shared(start: *const u8) {
    // SAFETY: the caller guarantees it.
    unsafe { assume(is_shared(start)) }
}
