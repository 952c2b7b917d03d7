//! A launch takes nothing from the heap. The fake driver is a library of its own, and has its own allocator.

use crate::fake::Fake;
use crate::guide::with_guide;
use serde_json::json;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use vecadd_kernels::guide::conjugate_gradients::{forces, relieve};
use vecadd_kernels::guide::stencil::diffuse;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's conditions are the system's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: as for `alloc`.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: it came from the system, with this layout.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_launch_takes_nothing_from_the_heap() {
    let _fake = Fake::new(json!({}));
    let gpu = with_guide(&vecadd::open_gpu(0).unwrap());
    let [a, mut b] = [(); 2].map(|()| gpu.upload(&[1.0f64; 9000]).unwrap());
    let mut rod = gpu.zeros::<f32>(9).unwrap();
    let [first, _, third] = [(); 3].map(|()| {
        let before = ALLOCATIONS.get();
        gpu.add_arrays_in_place(&mut b, &a).unwrap();
        gpu.triad_arrays_in_place(&mut b, 2.0, &a).unwrap();
        gpu.reduce_arrays(relieve, (&mut b, &a, &a, 0.5)).unwrap();
        gpu.reduce_arrays(forces, (&mut b, &a, 90)).unwrap();
        rod = gpu.transform_arrays(diffuse, (&rod, 0.5)).unwrap();
        rod = gpu.transform_arrays(diffuse, (&rod, 0.5)).unwrap();
        gpu.dot_arrays_into(&a, &a, b.view_mut(..1).unwrap()).unwrap();
        ALLOCATIONS.get() - before
    });
    assert_eq!((first > 0, third), (true, 0));
}
