//! The plain loop that every other add is held against.

use crate::element::{Element, Number};

/// `out[i] = a[i] + b[i]` on one core, as anyone would write it.
pub fn reference_add<T: Element>(a: &[T], b: &[T], out: &mut [T]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = a.reference_sum(*b);
    }
}
