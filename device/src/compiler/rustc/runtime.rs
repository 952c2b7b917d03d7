//! What `core` and `alloc` expect a system to supply.

use core::alloc::{GlobalAlloc, Layout};

extern "C" {
    fn malloc(bytes: usize) -> *mut u8;
    fn free(start: *mut u8);
}

/// The driver's heap. It takes no alignment, so each block is padded, and keeps its true start before it.
struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: a block is `size` bytes within memory from `malloc`, moved up to a multiple of its alignment.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let padding = layout.align().max(size_of::<usize>());
        // SAFETY: `malloc` aligns for a pointer, so the step up leaves room for one, and is within the padding.
        unsafe {
            let start = malloc(layout.size() + padding);
            if start.is_null() {
                return start;
            }
            let block = start.add(padding - start.addr() % padding);
            block.cast::<*mut u8>().sub(1).write(start);
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block is from `alloc`, which put its true start there.
        unsafe { free(block.cast::<*mut u8>().sub(1).read()) }
    }
}

/// Slices of bytes are compared by this. Rust's own is not linked into PTX.
#[no_mangle]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: the caller guarantees `len` bytes of each.
    let difference = |i| unsafe { i32::from(*a.add(i)) - i32::from(*b.add(i)) };
    (0..len).map(difference).find(|&difference| difference != 0).unwrap_or(0)
}
