//! The arrays of element-wise work, with their types erased, so that what moves them is compiled once.

use crate::base::Pointer;
use std::ops::Range;

/// The most inputs that an element-wise function has.
pub const MOST_INPUTS: usize = 3;

/// The addresses of one to three inputs and an output, all in the host's memory or all in the GPU's.
///
/// The `unsafe` functions that take this call it *valid* when each address is aligned to the type
/// and good for `len` elements, each input is `out` or does not overlap it, and nothing else writes
/// an input or uses `out` until the work has ended.
#[derive(Clone, Copy, Debug)]
pub struct Operands<P> {
    /// Places past `input_count` repeat `out`, and are not used.
    inputs: [P; MOST_INPUTS],
    input_count: usize,
    pub out: P,
    pub len: usize,
    pub element_size: usize,
}

impl<P: Pointer> Operands<P> {
    /// Arrays of `len` elements of `T`.
    pub fn new<T, const N: usize>(inputs: [P; N], out: P, len: usize) -> Self {
        const { assert!(N <= MOST_INPUTS) };
        let inputs = std::array::from_fn(|n| inputs.get(n).copied().unwrap_or(out));
        Self { inputs, input_count: N, out, len, element_size: size_of::<T>() }
    }

    pub fn inputs(&self) -> &[P] {
        &self.inputs[..self.input_count]
    }

    pub fn is_in_place(&self) -> bool {
        self.inputs().contains(&self.out)
    }

    /// Bytes in each array.
    pub fn bytes(&self) -> usize {
        self.len * self.element_size
    }

    /// The same work on other arrays. `input` is given each input's number and its address.
    pub fn moved<Q: Pointer>(&self, mut input: impl FnMut(usize, P) -> Q, out: Q) -> Operands<Q> {
        let inputs = std::array::from_fn(|n| self.inputs().get(n).map_or(out, |&at| input(n, at)));
        let Self { input_count, len, element_size, .. } = *self;
        Operands { inputs, input_count, out, len, element_size }
    }

    /// The work on these bytes of each array, which must be whole elements.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        let moved = self.moved(|_, input| input.offset(bytes.start), self.out.offset(bytes.start));
        Self { len: bytes.len() / self.element_size, ..moved }
    }
}

/// One input of an element-wise function that works in place.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Source<A> {
    /// This array.
    Array(A),
    /// The output, before it is overwritten.
    Output,
}

impl<A> Source<A> {
    pub(crate) fn array(self) -> Option<A> {
        match self {
            Self::Array(array) => Some(array),
            Self::Output => None,
        }
    }
}
