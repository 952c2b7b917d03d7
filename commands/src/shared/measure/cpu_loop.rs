//! The loop that the GPU is timed against. Results are verified by the reference, and never by this.

use vecadd_host::probe::built_for_this_processor;

/// On one core, as anyone would write it and then build it with `-C target-cpu=native`.
pub fn cpu_loop<T: Copy>(a: &[T], b: &[T], out: &mut [T], function: impl Fn(T, T) -> T) {
    built_for_this_processor(
        #[inline(always)]
        || {
            for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
                *out = function(*a, *b);
            }
        },
    );
    std::hint::black_box(out);
}
