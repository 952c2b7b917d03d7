//! The arrays of element-wise work, with their types erased, so that what moves them is compiled once.

use crate::base::Pointer;
use std::ops::Range;
use vecadd_device::Extent;

/// Six inputs and three outputs.
pub const MOST_ARRAYS: usize = 9;

/// The addresses of some inputs and at least one output, all in the host's memory or all in the GPU's.
///
/// The `unsafe` functions that take this call it *valid* when each address is aligned to its type
/// and good for `len` elements, each input is an output or overlaps none, and nothing else writes
/// an input or uses an output until the work has ended.
#[derive(Clone, Copy, Debug)]
pub struct Operands<P> {
    /// The inputs, the outputs, and places that are not used.
    starts: [P; MOST_ARRAYS],
    sizes: [u8; MOST_ARRAYS],
    input_count: u8,
    count: u8,
    /// The index of the first element, in the arrays that these are a [part](Self::part) of.
    pub first: usize,
    pub len: usize,
    /// The largest, rounded up to a power of two. Work is measured and divided as if all arrays had it.
    pub element_size: usize,
}

impl<P: Pointer> Operands<P> {
    /// Arrays of `len` elements of the number `T`.
    #[inline]
    pub fn new<T, const N: usize>(inputs: [P; N], out: P, len: usize) -> Self {
        Self {
            starts: std::array::from_fn(|n| inputs.get(n).copied().unwrap_or(out)),
            sizes: [size_of::<T>() as u8; MOST_ARRAYS],
            input_count: N as u8,
            count: N as u8 + 1,
            first: 0,
            len,
            element_size: size_of::<T>(),
        }
    }

    /// Arrays of any types, of which there are at most `MOST_ARRAYS`.
    pub fn mixed(inputs: &[Extent], outputs: &[Extent], len: usize) -> Self {
        let all = inputs.iter().chain(outputs);
        let (mut starts, mut sizes) = ([P::at(0); MOST_ARRAYS], [0; MOST_ARRAYS]);
        for (n, array) in all.clone().enumerate() {
            (starts[n], sizes[n]) = (P::at(array.start), array.element_size as u8);
        }
        let element_size =
            all.fold(1, |most, array| array.element_size.max(most)).next_power_of_two();
        let (input_count, count) = (inputs.len() as u8, (inputs.len() + outputs.len()) as u8);
        Self { starts, sizes, input_count, count, first: 0, len, element_size }
    }

    pub fn inputs(&self) -> &[P] {
        &self.starts[..self.input_count.into()]
    }

    pub fn outputs(&self) -> &[P] {
        &self.starts[self.input_count.into()..self.count.into()]
    }

    /// The first output.
    pub fn out(&self) -> P {
        self.starts[usize::from(self.input_count)]
    }

    /// The start and the bytes of each input, and then of each output.
    pub fn arrays(&self) -> impl Iterator<Item = (P, usize)> + Clone {
        (0..self.count.into()).map(|n| (self.starts[n], self.len * usize::from(self.sizes[n])))
    }

    pub fn is_in_place(&self) -> bool {
        self.inputs().contains(&self.out())
    }

    /// Bytes in an array of [`element_size`](Self::element_size).
    pub fn bytes(&self) -> usize {
        self.len * self.element_size
    }

    /// The same work on other arrays. `place` is given each one's number among the [`arrays`](Self::arrays), and its address.
    pub fn moved<Q: Pointer>(&self, mut place: impl FnMut(usize, P) -> Q) -> Operands<Q> {
        let Self { sizes, input_count, count, first, len, element_size, .. } = *self;
        let starts =
            std::array::from_fn(
                |n| if n < count.into() { place(n, self.starts[n]) } else { Q::at(0) },
            );
        Operands { starts, sizes, input_count, count, first, len, element_size }
    }

    /// The work on this range of the [`bytes`](Self::bytes), which must be whole elements.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        let [skipped, len] =
            [bytes.start, bytes.len()].map(|bytes| bytes >> self.element_size.ilog2());
        let moved = self.moved(|n, start| start.offset(skipped * usize::from(self.sizes[n])));
        Self { first: self.first + skipped, len, ..moved }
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
