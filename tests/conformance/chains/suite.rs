//! Which chains are tried.

use crate::enumeration::Chain::{self, Constant, Operand, Scalar};
use crate::enumeration::Unary::{Abs, Narrow, Neg, Not};
use crate::enumeration::{around, binaries, binary, trees, unary, Binary, Changes, Form};

pub const ROWS: usize = 512;
/// The assembler is slow on long kernels.
pub const CHAINS_IN_A_KERNEL: usize = 30;
const FORMS: [Form; 3] = [Form::JumpIfTrue, Form::JumpIfFalse, Form::Select];

fn plain() -> Changes {
    Changes { applied: vec![Neg, Not], replacements: vec![Constant(5)] }
}

fn innermost() -> [Chain; 1] {
    [binary(Binary::Mul, Operand(3), Constant(24))]
}

/// These go through the compilers too, in 32 bits. A compiler takes a hundred times as long for each.
pub fn for_compilers() -> Vec<Chain> {
    let mut all = Vec::from_iter(
        trees(2, 0).iter().flat_map(|tree| plain().within(tree, 1)).map(|(chain, _)| chain),
    );
    for pair in [Operand(1), Constant(77)].map(|second| [Operand(0), second]) {
        all.extend(
            (0..2).fold(innermost().to_vec(), |inner, _| around(&inner, &pair, &[Form::Select])),
        );
    }
    all
}

/// One of `shares` equal parts of all that the assembler is given.
pub fn for_assembler(share: usize, shares: usize) -> impl Iterator<Item = Chain> {
    let constants = [0, 1, -1, 5, -256, 0x7fff, i64::MIN].map(Constant);
    let others = [Operand(0), unary(Neg, Operand(0)), Scalar, unary(Neg, Scalar)];
    let every = || Changes {
        applied: vec![Neg, Not, Abs, Narrow(true), Narrow(false)],
        replacements: [&constants[..], &others].concat(),
    };
    // The operations, the changes, and how many of those at once.
    let families = [(1, every(), 2), (2, every(), 1), (2, plain(), 4), (3, plain(), 1)];
    let arithmetic = families.into_iter().flat_map(move |(operations, changes, most)| {
        let trees = trees(operations, 0).into_iter().skip(share).step_by(shares);
        trees.flat_map(move |tree| changes.within(&tree, most)).map(|(chain, _)| chain)
    });
    arithmetic.chain(nests().into_iter().skip(share).step_by(shares))
}

/// Comparisons within comparisons of the same values, and around operations on them.
fn nests() -> Vec<Chain> {
    let seconds = [Operand(1), Scalar, Constant(0), Constant(77), Constant(-1), Constant(i64::MIN)];
    let mut pairs = Vec::from_iter(seconds.map(|second| [Operand(0), second]));
    pairs.extend(
        [Neg, Narrow(true), Narrow(false)].map(|change| [0, 1].map(|n| unary(change, Operand(n)))),
    );
    let mut all = Vec::new();
    for pair @ [a, b] in &pairs {
        let mut inner =
            Vec::from_iter(binaries().into_iter().map(|it| binary(it, a.clone(), b.clone())));
        let next = if let Constant(value) = b { Constant(value + 1) } else { Operand(2) };
        for compared in [[a, b], [b, a], [a, &next]] {
            inner.extend(around(&innermost(), &compared.map(Chain::clone), &FORMS));
        }
        all.extend(around(&inner, pair, &FORMS));
    }
    for form in FORMS {
        all.extend(
            (0..3).fold(innermost().to_vec(), |inner, _| around(&inner, &pairs[0], &[form])),
        );
    }
    all
}
