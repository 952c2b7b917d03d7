//! The same add, with threads given their elements in different orders.

/// Neighbouring threads take neighbouring elements, so a warp's loads merge.
pub const COALESCED: u32 = 0;
/// All even elements, then all odd ones: half of each fetched sector is wasted.
pub const STRIDE_2: u32 = 1;
/// Scattered: each thread fetches a sector of its own.
pub const RANDOM: u32 = 2;

/// The element of thread `i`. For a `len` that is a power of two, each element comes up once.
pub fn element_of(i: usize, len: usize, pattern: u32) -> usize {
    let scramble = |x: usize| (x ^ (x >> 13)).wrapping_mul(0x9e37_79b1) & (len - 1);
    match pattern {
        COALESCED => i,
        STRIDE_2 => ((2 * i) & (len - 1)) + usize::from(2 * i >= len),
        _ => scramble(scramble(i)),
    }
}

#[cfg(feature = "lessons")]
#[cuda_std::kernel]
unsafe fn add_in_pattern(a: *const f32, b: *const f32, out: *mut f32, len: usize, pattern: u32) {
    let thread = vecadd_device::Thread::current().index();
    if thread < len {
        let i = element_of(thread, len, pattern);
        // SAFETY: `i` is in bounds, and is this thread's alone.
        unsafe { *out.add(i) = *a.add(i) + *b.add(i) }
    }
}
