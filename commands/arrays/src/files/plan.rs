//! Settles the shape and the type of the sum, or says why there is none.

use super::array::Array;
use super::array_type::{ArrayType, Kind};
use super::shape::Shape;
use crate::bad_input;
use anyhow::Result;

pub fn shape([a, b]: &[Array; 2]) -> Result<Shape> {
    // Text cannot tell a vector from a table of one row or column.
    let can_take_shape_of = |text: &Array, other: &Array| {
        text.text().is_some_and(|table| match other.layout.shape.0[..] {
            [] => [table.rows, table.columns] == [1, 1],
            [rows, columns] => [table.rows, table.columns] == [rows, columns],
            _ => false,
        })
    };
    let (of_a, of_b) = (&a.layout.shape, &b.layout.shape);
    if of_a == of_b || can_take_shape_of(b, a) {
        Ok(of_a.clone())
    } else if can_take_shape_of(a, b) {
        Ok(of_b.clone())
    } else {
        Err(bad_input!(
            "the shapes differ: {} is {of_a}, and {} is {of_b}\n  they must be equal; there is no broadcasting",
            a.name,
            b.name
        ))
    }
}

/// The inputs are in the same order.
pub fn array_type(inputs: &[Array; 2], asked: Option<ArrayType>) -> Result<ArrayType> {
    let [a, b] = inputs.each_ref().map(|input| input.layout.array_type);
    let has_text = inputs.iter().any(|input| input.text().is_some());
    let is_integer_sum =
        a.is_integer() && b.is_integer() && asked.is_none_or(ArrayType::is_integer);
    if has_text && is_integer_sum {
        return exact_integer_type(inputs, asked);
    }
    let Some(asked) = asked else {
        return match inputs.iter().find_map(|input| input.text()?.found.first_inexact.as_ref()) {
            Some(inexact) => Err(bad_input!("{inexact}\n  to allow rounding, give --dtype f64")),
            None => Ok(a.promote(b)),
        };
    };
    match inputs.iter().find(|input| input.layout.array_type.kind() > asked.kind()) {
        None => Ok(asked),
        Some(Array { name, layout, .. }) => {
            let lost = match layout.array_type.kind() {
                Kind::Complex => "imaginary parts",
                Kind::Float => "fractions",
                _ => "signs",
            };
            Err(bad_input!(
                "{name} holds {}, and a cast to {asked} would lose its {lost}\n  --dtype follows NumPy's same-kind rule; without it the sum is {}",
                layout.array_type,
                a.promote(b)
            ))
        }
    }
}

/// Integers in text have no width, so their sums may not wrap. The operands may: where the sum
/// fits, it comes out the same.
fn exact_integer_type(inputs: &[Array; 2], asked: Option<ArrayType>) -> Result<ArrayType> {
    let mut candidates = asked.map_or(ArrayType::WIDEST_INTEGERS.to_vec(), |asked| vec![asked]);
    if inputs.iter().any(|input| input.layout.array_type == ArrayType::WIDEST_INTEGERS[1]) {
        candidates.reverse();
    }
    let [a, b] = inputs
        .each_ref()
        .map(|input| input.text().map_or(input.layout.array_type.range(), |it| it.found.bounds));
    if candidates[0].holds([a[0] + b[0], a[1] + b[1]]) {
        return Ok(candidates[0]);
    }
    // For each candidate the first sum that it does not hold, and then the first that none does.
    let mut misfits = vec![None; candidates.len() + 1];
    let ranges = Vec::from_iter(candidates.iter().map(|candidate| candidate.range()));
    for_each_exact_sum(inputs, |index, sum| {
        let is_outside = ranges.iter().map(|&[least, greatest]| sum < least || sum > greatest);
        for (misfit, is_outside) in
            misfits.iter_mut().zip(is_outside.clone().chain([is_outside.clone().all(|each| each)]))
        {
            *misfit = misfit.or(is_outside.then_some((index, sum)));
        }
    })?;
    if let Some((&fitting, _)) =
        candidates.iter().zip(&misfits).find(|(_, misfit)| misfit.is_none())
    {
        return Ok(fitting);
    }
    let (tried, names) = (candidates[0], format!("{} + {}", inputs[0].name, inputs[1].name));
    let (index, sum) = misfits[candidates.len()].or(misfits[0]).unwrap_or_default();
    let fix = if asked.is_some() {
        "give a wider --dtype"
    } else {
        "to allow rounding, give --dtype f64"
    };
    Err(bad_input!("{names} overflows {tried}: the sum at index {index} is {sum}\n  {fix}"))
}

fn for_each_exact_sum(inputs: &[Array; 2], mut visit: impl FnMut(usize, i128)) -> Result<()> {
    const BLOCK: usize = 1 << 14;
    let (len, mut blocks, mut scratch) =
        (inputs[0].layout.shape.len(), [const { Vec::new() }; 2], Vec::new());
    let are_signed = inputs.each_ref().map(|input| input.layout.array_type.kind() == Kind::Signed);
    let exact = |side: usize, bits: u64| {
        if are_signed[side] { i128::from(bits as i64) } else { i128::from(bits) }
    };
    for first in (0..len).step_by(BLOCK) {
        for (input, block) in inputs.iter().zip(&mut blocks) {
            block.resize(BLOCK.min(len - first), 0u64);
            input.read(
                first,
                ArrayType::WIDEST_INTEGERS[1],
                bytemuck::cast_slice_mut(block),
                &mut scratch,
            )?;
        }
        for (index, (&a, &b)) in (first..).zip(blocks[0].iter().zip(&blocks[1])) {
            visit(index, exact(0, a) + exact(1, b));
        }
    }
    Ok(())
}
