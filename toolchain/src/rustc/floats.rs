//! Rewrites what LLVM's PTX does to floats, where that is not what Rust says.
//!
//! LLVM makes `x - trunc(x / y) * y` of `x % y`, which rounds, and then rearranges that. Rust never fuses or
//! loosens arithmetic, so outside inline PTX this is the only source of an `fma`, or of an operation with no
//! `.rn`. One that uses a truncation has `x` and `y` as its other operands, and becomes an exact remainder.

use crate::ptx::workarounds::{rewrite, statements};
use std::collections::{HashMap, HashSet};

/// What a register holds on the way to a remainder. The signs of the quotient and of `y` do not matter.
#[derive(Clone, Copy, PartialEq)]
enum Part<'a> {
    Quotient,
    /// Of `x` and `y`.
    Remainder(&'a str, &'a str),
    /// Of the quotient and `y`. LLVM negates it, when `x` is -0.
    Product(&'a str),
    /// That other register, with any sign.
    Like(&'a str),
    IsInfinite(&'a str),
    Unknown,
}

#[derive(Default)]
struct Parts<'a>(HashMap<&'a str, Part<'a>>);

/// The error is for a form of `%` that is not known.
pub fn mend(ptx: &str) -> Result<String, String> {
    // Registers are numbered anew in each function.
    ptx.split_inclusive("\n}\n").map(mend_function).collect()
}

fn mend_function(function: &str) -> Result<String, String> {
    let parts = Parts::of(function);
    if !parts.are_understood(function) {
        return Err("error: LLVM has given a `%` of floats a form that vecadd cannot make exact\n\
                    Move it into a function that has `#[inline(never)]`."
            .into());
    }
    Ok(rewrite(function, |instruction, operands| {
        let (operation, bits) = instruction.rsplit_once(".f")?;
        let sign = 1u64 << (bits.parse::<u32>().ok()? - 1);
        Some(match (parts.made_by(instruction, operands), operation, operands) {
            (Some(Part::Remainder(x, y)), _, [to, ..]) => remainder(bits, to, x, y),
            (Some(Part::Product(y)), _, [to, ..]) => remainder(bits, to, "0.0", y),
            (_, "selp", [to, ..]) => format!("mov.b{bits} {to}, {};", parts.bypassed_by(operands)?),
            // These may give any NaN for a NaN, where Rust changes the sign alone.
            (_, "neg", [to, from]) => format!("xor.b{bits} {to}, {from}, {sign:#x};"),
            (_, "abs", [to, from]) => format!("and.b{bits} {to}, {from}, {:#x};", sign - 1),
            // LLVM makes this of `if x < 0.0 { x } else { 0.0 }`, which differs for -0.
            (_, "min", [to, x, zero @ ("0f00000000" | "0d0000000000000000")]) => format!(
                "{{ .reg .pred less; setp.lt.f{bits} less, {x}, {zero}; selp.f{bits} {to}, {x}, {zero}, less; }}"
            ),
            _ => return None,
        })
    }))
}

impl<'a> Parts<'a> {
    fn of(function: &'a str) -> Self {
        let mut parts = Self::default();
        // A use may come before its definition in the text, and no chain of parts is longer than this.
        for _ in 0..4 {
            for (instruction, operands) in statements(function) {
                let part = parts.made_by(instruction, &operands);
                parts.0.extend(part.map(|part| (operands[0], part)));
            }
        }
        parts
    }

    fn unsigned(&self, register: &'a str) -> &'a str {
        // In a loop, a register can be like itself.
        (0..2).fold(register, |register, _| match self.0.get(register) {
            Some(&Part::Like(other)) => other,
            _ => register,
        })
    }

    fn made_by(&self, instruction: &str, operands: &[&'a str]) -> Option<Part<'a>> {
        let (operation, from) = (instruction.rsplit_once(".f")?.0, operands.get(1..)?);
        let part_in = |register| self.0.get(self.unsigned(register));
        let is_quotient =
            Vec::from_iter(from.iter().map(|&from| part_in(from) == Some(&Part::Quotient)));
        Some(match (operation, from, &is_quotient[..]) {
            ("cvt.rzi.f32" | "cvt.rzi.f64", ..) => Part::Quotient,
            ("neg" | "abs", &[other], _) => Part::Like(other),
            ("testp.infinite", &[y], _)
            | ("setp.eq", &[y, "0f7F800000" | "0d7FF0000000000000"], _) => Part::IsInfinite(y),
            ("fma.rn", &[_, y, x], [true, ..]) | ("fma.rn", &[y, _, x], [_, true, _]) => {
                Part::Remainder(x, y)
            }
            ("mul", &[_, y], [true, _]) | ("mul", &[y, _], [_, true]) => Part::Product(y),
            ("fma.rn" | "mul" | "add" | "sub", ..) => Part::Unknown,
            _ => return None,
        })
    }

    /// The remainder that a `selp` passes over for `x` if `y` is infinite, which is wrong when `x` is too.
    fn bypassed_by(&self, operands: &[&'a str]) -> Option<&'a str> {
        let &[_, chosen, exact, test] = operands else { return None };
        let (&Part::Remainder(x, y), &Part::IsInfinite(tested)) =
            (self.0.get(exact)?, self.0.get(test)?)
        else {
            return None;
        };
        (chosen == x && self.unsigned(tested) == self.unsigned(y)).then_some(exact)
    }

    /// A `y` that is not a constant always has its `selp`. If that is not found, it has some other form.
    fn are_understood(&self, function: &'a str) -> bool {
        let choices =
            statements(function).filter(|(instruction, _)| instruction.starts_with("selp"));
        let bypassed = HashSet::<_>::from_iter(
            choices.filter_map(|(_, operands)| self.bypassed_by(&operands)),
        );
        self.0.iter().all(|(register, part)| match part {
            Part::Remainder(_, y) => !y.starts_with('%') || bypassed.contains(register),
            part => *part != Part::Unknown,
        })
    }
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

    const TRUNCATION: &str = "cvt.rzi.f32.f32 %t, %q";
    const BY_Y: [&str; 3] =
        ["neg.f32 %n, %t", "fma.rn.f32 %r, %n, %y, %x", "selp.f32 %s, %x, %r, %p"];

    /// Each as LLVM 22 writes it: `x % y`, `x.rem_euclid(y)`, `x % 3.0` and `-0.0 % y`.
    #[test]
    fn each_form_of_a_remainder_becomes_exact() {
        for (start, rest, x, y) in [
            (&BY_Y[..], &["testp.infinite.f32 %p, %y"][..], "%x", "%y"),
            (&BY_Y, &["abs.f32 %a, %y", "setp.eq.f32 %p, %a, 0f7F800000"], "%x", "%y"),
            (&["fma.rn.f32 %r, %t, 0fC0400000, %x"], &[], "%x", "0fC0400000"),
            (&["mul.f32 %r, %t, %y", "neg.f32 %s, %r"], &[], "0.0", "%y"),
        ] {
            let ptx = mended(&[start, rest, &[TRUNCATION]].concat()).unwrap();
            assert!(ptx.contains(&remainder("32", "%r", x, y)) && !ptx.contains("selp"), "{ptx}");
        }
    }

    #[test]
    fn another_form_is_refused() {
        assert!(mended(&[TRUNCATION, "mul.f32 %m, %t, %y", "sub.f32 %r, %x, %m"]).is_err());
        assert!(
            mended(&[&[TRUNCATION, "testp.infinite.f32 %p, %other"], &BY_Y[..]].concat()).is_err()
        );
    }

    #[test]
    fn a_truncation_that_is_no_part_of_a_remainder_is_left() {
        let ptx = format!(
            "{TRUNCATION};\nadd.rn.f32 %r, %t, %x;\n\
             // begin inline asm\nfma.rn.f32 %s, %t, %y, %x;\n// end inline asm\n"
        );
        assert_eq!(mend(&ptx).unwrap(), ptx);
    }
}
