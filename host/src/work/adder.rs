//! The add of host slices: one interface, whatever does the work.

use super::add;
use super::engine::{Engine, run_on_slices};
use crate::base::{Element, Number, Result, same_length, zeroed_vec};
use crate::launch::Source::{Array, Output};

/// Adds slices in host memory. [`Gpu`](crate::Gpu), [`Cpu`](crate::Cpu) and
/// [`Backend`](crate::Backend) implement it, and give the same bits, except in a NaN. The trait is
/// sealed.
///
/// Each method returns when the result is complete. If the lengths differ it fails before
/// anything is written; if a GPU fails midway, the output holds some sums and some old values.
///
/// ```
/// use vecadd::Adder;
///
/// let adder = vecadd::open_gpu_or_cpu()?;
/// let mut sum = adder.add(&[1, 2, 3], &[10, 20, 30])?;
/// adder.add_in_place(&mut sum, &[100, 200, 300])?;
/// assert_eq!(sum, [111, 222, 333]);
/// # Ok::<(), vecadd::Error>(())
/// ```
#[expect(private_bounds, reason = "it seals the trait, and hides `run` from users")]
pub trait Adder: Engine {
    /// Returns `a + b` in a new vector.
    fn add<T: Element>(&self, a: &[T], b: &[T]) -> Result<Vec<T>> {
        let mut sum = zeroed_vec(same_length([("a", a.len()), ("b", b.len())])?)?;
        self.add_into(a, b, &mut sum)?;
        Ok(sum)
    }

    /// Writes `a + b` to `out`.
    fn add_into<T: Element>(&self, a: &[T], b: &[T], out: &mut [T]) -> Result<()> {
        // SAFETY: the add of `T` takes two arrays of `T`.
        unsafe { run_on_slices(self, add::operation(T::DTYPE), [Array(a), Array(b)], out) }
    }

    /// Adds `b` to `a`.
    fn add_in_place<T: Element>(&self, a: &mut [T], b: &[T]) -> Result<()> {
        // SAFETY: the add of `T` takes two arrays of `T`.
        unsafe { run_on_slices(self, add::operation(T::DTYPE), [Output, Array(b)], a) }
    }
}
