//! The arrays of a transform, with their types erased, so that what moves them is compiled once.

use crate::base::Pointer;
use std::ops::Range;
use vecadd_device::tile::Operand;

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
    /// The arrays among these that move in rows, which have `len` elements.
    #[inline(always)]
    pub fn new(inputs: impl Operand, outputs: impl Operand, len: usize) -> Self {
        let (starts, sizes) = ([P::at(0); MOST_ARRAYS], [0; MOST_ARRAYS]);
        let mut all =
            Self { starts, sizes, input_count: 0, count: 0, first: 0, len, element_size: 1 };
        inputs.each_array(0, &mut |_, _| all.input_count += 1);
        (inputs, outputs).each_array(0, &mut |start, size| {
            let place = usize::from(all.count);
            (all.starts[place], all.sizes[place]) = (P::at(start.expose_provenance()), size as u8);
            all.element_size = all.element_size.max(size.next_power_of_two());
            all.count += 1;
        });
        all
    }

    pub fn inputs(&self) -> &[P] {
        &self.starts[..self.input_count.into()]
    }

    pub fn outputs(&self) -> &[P] {
        &self.starts[self.input_count.into()..self.count.into()]
    }

    /// The start and the bytes of each input, and then of each output.
    pub fn arrays(&self) -> impl Iterator<Item = (P, usize)> + Clone {
        (0..self.count.into()).map(|n| (self.starts[n], self.len * usize::from(self.sizes[n])))
    }

    pub fn is_in_place(&self) -> bool {
        self.outputs().iter().any(|out| self.inputs().contains(out))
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
