//! Settles the shape and the type of the sum, or says why there is none.

use super::array::Array;
use super::array_type::{ArrayType, Kind};
use super::shape::Shape;
use crate::host_memory;
use crate::problem::bad_input;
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
        return match inputs.iter().find_map(|input| input.text()?.first_inexact.as_ref()) {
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
    let sums = exact_sums(inputs)?;
    let sums = || sums.iter().copied();
    let range = sums().fold([0, 0], |[least, greatest], sum| [sum.min(least), sum.max(greatest)]);
    let mut candidates = asked.map_or(ArrayType::WIDEST_INTEGERS.to_vec(), |asked| vec![asked]);
    if inputs.iter().any(|input| input.layout.array_type == ArrayType::WIDEST_INTEGERS[1]) {
        candidates.reverse();
    }
    if let Some(&fitting) = candidates.iter().find(|candidate| candidate.holds(range)) {
        return Ok(fitting);
    }
    let (tried, names) = (candidates[0], format!("{} + {}", inputs[0].name, inputs[1].name));
    let is_held = |sum| candidates.iter().any(|candidate| candidate.holds([sum; 2]));
    let (index, sum) = (sums().enumerate().find(|&(_, sum)| !is_held(sum)))
        .or_else(|| sums().enumerate().find(|&(_, sum)| !tried.holds([sum; 2])))
        .unwrap_or_default();
    let fix = if asked.is_some() {
        "give a wider --dtype"
    } else {
        "to allow rounding, give --dtype f64"
    };
    Err(bad_input!("{names} overflows {tried}: the sum at index {index} is {sum}\n  {fix}"))
}

fn exact_sums(inputs: &[Array; 2]) -> Result<Vec<i128>> {
    let len = inputs[0].layout.shape.len();
    host_memory::require(32 * len as u128, "checking the sums for overflow")?;
    let (mut sums, mut bits) = (vec![0; len], vec![0u64; len]);
    for input in inputs {
        input.read(0, &mut bits, 1, &mut Vec::new())?;
        let is_signed = input.layout.array_type.kind() == Kind::Signed;
        for (sum, &bits) in sums.iter_mut().zip(&bits) {
            *sum += if is_signed { i128::from(bits as i64) } else { i128::from(bits) };
        }
    }
    Ok(sums)
}
