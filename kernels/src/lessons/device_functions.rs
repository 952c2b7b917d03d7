//! One add, written three ways. Any plain function can be called from a kernel: there is no
//! `__device__` to write.

use cuda_std::kernel;
use vecadd_device::Thread;

fn by_value(x: f64, y: f64) -> f64 {
    x + y
}

unsafe fn by_pointer(x: f64, y: f64, sum: *mut f64) {
    // SAFETY: the caller's pointer is valid.
    unsafe { *sum = x + y }
}

fn by_reference(x: f64, y: f64, sum: &mut f64) {
    *sum = x + y;
}

#[kernel]
unsafe fn add_by(way: u32, a: *const f64, b: *const f64, out: *mut f64, len: usize) {
    let i = Thread::current().index();
    // The bounds guard: a grid is whole blocks, so it has more threads than there are elements.
    if i < len {
        // SAFETY: `i` is in bounds, and is this thread's alone, so the `&mut` is exclusive.
        unsafe {
            let (x, y, sum) = (*a.add(i), *b.add(i), out.add(i));
            match way {
                0 => *sum = by_value(x, y),
                1 => by_pointer(x, y, sum),
                _ => by_reference(x, y, &mut *sum),
            }
        }
    }
}
