//! The plain code that every faster way is held against. It shares nothing with the kernels.

use crate::element::{Element, Float, Number};

/// `out[i] = a[i] + b[i]` on one core, as anyone would write it.
pub fn reference_add<T: Element>(a: &[T], b: &[T], out: &mut [T]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = a.reference_sum(*b);
    }
}

/// The dot product on one core, in the order that [`Cpu::dot`](crate::Cpu::dot) states. The slices
/// have one length.
pub fn reference_dot<T: Float>(a: &[T], b: &[T]) -> T {
    let four = |at: usize| {
        (a[at] * b[at] + a[at + 1] * b[at + 1]) + (a[at + 2] * b[at + 2] + a[at + 3] * b[at + 3])
    };
    match a.len() {
        0 => T::default(),
        1 => a[0] * b[0],
        // The same order as below, without the cost of the calls.
        16 => (four(0) + four(4)) + (four(8) + four(12)),
        len => {
            let middle = len.next_power_of_two() / 2;
            reference_dot(&a[..middle], &b[..middle]) + reference_dot(&a[middle..], &b[middle..])
        }
    }
}
