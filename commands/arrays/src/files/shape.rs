//! An array's dimensions, and the walk through one that is stored in Fortran order.

use serde::Serialize;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Shape(pub Vec<usize>);

impl Shape {
    /// The number of elements. Whoever reads a shape from a file has ruled out an overflow.
    pub fn len(&self) -> usize {
        self.0.iter().product()
    }

    pub fn is_empty(&self) -> bool {
        self.0.contains(&0)
    }

    /// Whether C and Fortran order store the elements differently.
    pub fn depends_on_order(&self) -> bool {
        !self.is_empty() && self.0.iter().filter(|&&size| size > 1).count() > 1
    }

    /// Where Fortran order stores each element, counting them in C order from `first`.
    /// The shape is not empty.
    pub fn fortran_places(&self, first: usize) -> impl Iterator<Item = usize> + use<> {
        struct Axis {
            index: usize,
            size: usize,
            stride: usize,
        }
        let (mut rest, mut stride) = (first, self.len());
        let last_to_first = self.0.iter().rev().filter(|&&size| size > 1).map(|&size| {
            let index = rest % size;
            (rest, stride) = (rest / size, stride / size);
            Axis { index, size, stride }
        });
        let mut axes: Vec<Axis> = last_to_first.collect();
        let mut next = axes.iter().map(|axis| axis.index * axis.stride).sum();
        std::iter::repeat_with(move || {
            let place = next;
            for axis in &mut axes {
                axis.index += 1;
                next += axis.stride;
                if axis.index < axis.size {
                    break;
                }
                axis.index = 0;
                next -= axis.size * axis.stride;
            }
            place
        })
    }
}

/// As a Python tuple.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: Vec<String> = self.0.iter().map(usize::to_string).collect();
        write!(f, "({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_walk_can_start_at_any_element() {
        let places = [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11];
        for first in 0..12 {
            let walk = Shape(vec![2, 1, 3, 2]).fortran_places(first).take(12 - first);
            assert_eq!(walk.collect::<Vec<_>>(), places[first..]);
        }
    }
}
