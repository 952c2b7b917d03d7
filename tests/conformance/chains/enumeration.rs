//! Every short chain of integer operations, and every nest of comparisons.

use std::rc::Rc;

/// Those that differ for signed and unsigned integers are there twice, with `true` for the signed one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Shr(bool),
    Min(bool),
    Max(bool),
    MulHigh(bool),
    /// 1 or 0.
    Less(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Neg,
    Not,
    Abs,
    /// Extends the lower half.
    Narrow(bool),
}

/// Such as `<=`, and whether it is signed.
pub type Comparison = (&'static str, bool);

/// How a compiler may write an `if`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    JumpIfTrue,
    JumpIfFalse,
    Select,
}

/// All its values have one width.
#[derive(Clone, Debug, PartialEq)]
pub enum Chain {
    /// One of a row's four.
    Operand(usize),
    /// A kernel's parameter, which the assembler keeps in other registers.
    Scalar,
    Constant(i64),
    Unary(Unary, Rc<Chain>),
    Binary(Binary, Rc<[Chain; 2]>),
    /// The two that are compared, and the two results.
    If(Comparison, Form, Rc<[Chain; 4]>),
}

pub fn binaries() -> Vec<Binary> {
    use Binary::*;
    let twice = [Shr, Min, Max, MulHigh, Less].into_iter().flat_map(|of| [of(true), of(false)]);
    [Add, Sub, Mul, And, Or, Xor, Shl].into_iter().chain(twice).collect()
}

pub fn binary(operation: Binary, a: Chain, b: Chain) -> Chain {
    Chain::Binary(operation, [a, b].into())
}

pub fn unary(operation: Unary, of: Chain) -> Chain {
    Chain::Unary(operation, of.into())
}

/// Every tree of this many operations, on the operands from `first` on.
pub fn trees(operations: usize, first: usize) -> Vec<Chain> {
    let mut all = Vec::from_iter((operations == 0).then_some(Chain::Operand(first)));
    for on_left in 0..operations {
        let rights = trees(operations - 1 - on_left, first + on_left + 1);
        for left in trees(on_left, first) {
            for right in &rights {
                all.extend(
                    binaries().into_iter().map(|top| binary(top, left.clone(), right.clone())),
                );
            }
        }
    }
    all
}

/// What may be done to one place in a tree.
pub struct Changes {
    /// To an operand, or to an operation's result.
    pub applied: Vec<Unary>,
    /// In place of an operand.
    pub replacements: Vec<Chain>,
}

impl Changes {
    /// The tree with each choice of up to `most` changes below its top, and how many each has.
    pub fn within(&self, tree: &Chain, most: usize) -> Vec<(Chain, usize)> {
        let Chain::Binary(operation, parts) = tree else { return vec![(tree.clone(), 0)] };
        let [lefts, rights] = [0, 1].map(|side| self.including(&parts[side], most));
        let pairs = lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)));
        let pairs = pairs.filter(|((_, left), (_, right))| left + right <= most);
        pairs
            .map(|((a, left), (b, right))| (binary(*operation, a.clone(), b.clone()), left + right))
            .collect()
    }

    fn including(&self, tree: &Chain, most: usize) -> Vec<(Chain, usize)> {
        let mut all = self.within(tree, most);
        for (below, count) in all.clone().into_iter().filter(|&(_, count)| count < most) {
            all.extend(
                self.applied.iter().map(|&change| (unary(change, below.clone()), count + 1)),
            );
        }
        if most > 0 && matches!(tree, Chain::Operand(_)) {
            all.extend(self.replacements.iter().map(|other| (other.clone(), 1)));
        }
        all
    }
}

/// Each `if` on `a` and `b` that has one of these within it, on either side.
pub fn around(inner: &[Chain], [a, b]: &[Chain; 2], forms: &[Form]) -> Vec<Chain> {
    let mut all = Vec::new();
    for (inner, &form) in inner.iter().flat_map(|inner| forms.iter().map(move |form| (inner, form)))
    {
        let other = binary(Binary::Add, Chain::Operand(2), Chain::Constant(inner.depth() * 77));
        let orders =
            ["<", "<=", ">", ">="].into_iter().flat_map(|order| [(order, true), (order, false)]);
        for comparison in orders.chain([("==", false), ("!=", false)]) {
            for [then, otherwise] in [[inner, &other], [&other, inner]] {
                all.push(Chain::If(
                    comparison,
                    form,
                    [a, b, then, otherwise].map(Chain::clone).into(),
                ));
            }
        }
    }
    all
}

impl Chain {
    pub fn uses(&self, operand: usize) -> bool {
        match self {
            Self::Operand(place) => *place == operand,
            Self::Scalar | Self::Constant(_) => false,
            Self::Unary(_, part) => part.uses(operand),
            Self::Binary(_, parts) => parts.iter().any(|part| part.uses(operand)),
            Self::If(.., parts) => parts.iter().any(|part| part.uses(operand)),
        }
    }

    /// Of its `if`s, counting from 1.
    fn depth(&self) -> i64 {
        match self {
            Self::If(.., parts) => 1 + parts[2].depth().max(parts[3].depth()),
            _ => 1,
        }
    }
}
