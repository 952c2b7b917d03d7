//! Rewrites what LLVM's PTX does to floats, where that is not what Rust says.
//!
//! LLVM makes `x - trunc(x / y) * y` of `x % y`, which rounds. It then rearranges that, most of all for a
//! constant. But the truncation remains, and is the only one outside inline PTX. Whatever uses it has `x`
//! and `y` as its other operands, and becomes an exact remainder.

use crate::mend::{rewrite, statements};
use std::collections::HashMap;

/// What a register holds on the way to a remainder. The signs of the quotient and of `y` do not matter.
#[derive(Clone, Copy, PartialEq)]
enum Part<'a> {
    Quotient,
    /// Of `x` and `y`.
    Remainder(&'a str, &'a str),
    /// Of the quotient and `y`. LLVM negates it, when `x` is -0.
    Product(&'a str),
    IsInfinite(&'a str),
    Unknown,
}

type Parts<'a> = HashMap<&'a str, Part<'a>>;

/// The error is for a form of `%` that is not known.
pub fn mend(ptx: &str) -> Result<String, String> {
    // Registers are numbered anew in each function.
    ptx.split_inclusive("\n}\n").map(mend_function).collect()
}

fn mend_function(function: &str) -> Result<String, String> {
    let (mut parts, mut known) = (Parts::new(), None);
    // A use may come before its definition in the text.
    while known.replace(parts.len()) != Some(parts.len()) {
        for (instruction, operands) in statements(function) {
            if let Some(part) = part_made_by(instruction, &operands, &parts) {
                parts.insert(operands[0], part);
            }
        }
    }
    if parts.values().any(|&part| part == Part::Unknown) {
        return Err("error: LLVM has given a `%` of floats a form that vecadd cannot make exact\n\
                    Move it into a function that has `#[inline(never)]`."
            .into());
    }
    Ok(rewrite(function, |instruction, operands| {
        let bits = instruction.rsplit_once(".f")?.1;
        match (part_made_by(instruction, operands, &parts), instruction, operands) {
            (Some(Part::Remainder(x, y)), _, [to, ..]) => Some(remainder(bits, to, x, y)),
            (Some(Part::Product(y)), _, [to, ..]) => Some(remainder(bits, to, "0.0", y)),
            // LLVM picks `x` if `y` is infinite, even when `x` is too.
            (_, "selp.f32" | "selp.f64", &[to, x, exact, test]) => {
                let &Part::IsInfinite(y) = parts.get(test)? else { return None };
                (*parts.get(exact)? == Part::Remainder(x, y))
                    .then(|| format!("mov.b{bits} {to}, {exact};"))
            }
            // These may give any NaN for a NaN, where Rust changes the sign alone.
            (_, "neg.f32", [to, from]) => Some(format!("xor.b32 {to}, {from}, {:#x};", i32::MIN)),
            (_, "neg.f64", [to, from]) => Some(format!("xor.b64 {to}, {from}, {:#x};", i64::MIN)),
            (_, "abs.f32", [to, from]) => Some(format!("and.b32 {to}, {from}, {:#x};", i32::MAX)),
            (_, "abs.f64", [to, from]) => Some(format!("and.b64 {to}, {from}, {:#x};", i64::MAX)),
            _ => None,
        }
    }))
}

fn part_made_by<'a>(instruction: &str, operands: &[&'a str], parts: &Parts) -> Option<Part<'a>> {
    let from = operands.get(1..)?;
    let is_quotient =
        Vec::from_iter(from.iter().map(|from| parts.get(from) == Some(&Part::Quotient)));
    Some(match (instruction.split('.').next()?, from, &is_quotient[..]) {
        _ if ["cvt.rzi.f32.f32", "cvt.rzi.f64.f64"].contains(&instruction) => Part::Quotient,
        (_, &[y], _) if instruction.starts_with("testp.infinite") => Part::IsInfinite(y),
        ("neg", _, [true]) => Part::Quotient,
        ("neg", ..) => return None,
        ("fma", &[_, y, x], [true, false, false]) | ("fma", &[y, _, x], [false, true, false]) => {
            Part::Remainder(x, y)
        }
        ("sub" | "add", &[x, _], [false, true]) | ("add", &[_, x], [true, false]) => {
            Part::Remainder(x, "1.0")
        }
        ("mul", &[_, y], [true, false]) | ("mul", &[y, _], [false, true]) => Part::Product(y),
        _ if from
            .iter()
            .any(|from| matches!(parts.get(from), Some(Part::Quotient | Part::Product(_)))) =>
        {
            Part::Unknown
        }
        _ => return None,
    })
}

/// Long division in base 2. Each subtraction is of a number that is at least half as large, and so is exact.
fn remainder(bits: &str, to: &str, x: &str, y: &str) -> String {
    let steps = "{ .reg .f# rest, divisor, step, next; .reg .pred go;
        abs.f# rest, X; abs.f# divisor, Y; mov.f# step, divisor;
        testp.finite.f# go, rest; setp.gt.and.f# go, divisor, 0.0, go;
        @!go div.rn.f# rest, 0.0, 0.0;
        setp.ge.f# go, rest, divisor; @!go bra DONE;
        UP: add.rn.f# next, step, step; setp.le.f# go, next, rest; @go mov.f# step, next; @go bra UP;
        DOWN: setp.ge.f# go, rest, step; @go sub.rn.f# rest, rest, step;
        mul.rn.f# step, step, 0.5; setp.ge.f# go, rest, divisor; @go bra DOWN;
        DONE: copysign.f# TO, X, rest; }";
    steps
        .replace('#', bits)
        .replace(" TO,", &format!(" {to},"))
        .replace(" X", &format!(" {x}"))
        .replace(" Y", &format!(" {y}"))
}

#[cfg(test)]
mod tests {
    use super::{mend, remainder};

    fn mended(statements: &[&str]) -> Result<String, String> {
        mend(&String::from_iter(statements.iter().map(|statement| format!("\t{statement};\n"))))
    }

    /// Each as LLVM 22 writes it: `x % y`, `x % 3.0`, `x % 1.0`, `x % -1.0` and `-0.0 % y`.
    #[test]
    fn each_form_of_a_remainder_becomes_exact() {
        for (rest, x, y) in [
            (&["neg.f32 %n, %t", "fma.rn.f32 %r, %n, %y, %x"][..], "%x", "%y"),
            (&["fma.rn.f32 %r, %t, 0fC0400000, %x"], "%x", "0fC0400000"),
            (&["sub.rn.f32 %r, %x, %t"], "%x", "1.0"),
            (&["add.rn.f32 %r, %t, %x"], "%x", "1.0"),
            (&["mul.f32 %r, %t, %y", "neg.f32 %s, %r"], "0.0", "%y"),
        ] {
            let ptx = mended(&[rest, &["cvt.rzi.f32.f32 %t, %q"]].concat()).unwrap();
            assert!(ptx.contains(&remainder("32", "%r", x, y)), "{ptx}");
        }
    }

    #[test]
    fn another_form_is_refused_and_a_truncation_in_inline_ptx_is_left() {
        let (truncation, product) = ("cvt.rzi.f64.f64 %t, %q", "mul.f64 %m, %t, %y");
        assert!(mended(&[truncation, "add.rn.f64 %m, %t, %t"]).is_err());
        assert!(mended(&[truncation, product, "sub.f64 %r, %x, %m"]).is_err());
        let inline = format!("// begin inline asm\n{truncation};\n// end inline asm\n{product};\n");
        assert_eq!(mend(&inline).unwrap(), inline);
    }
}
