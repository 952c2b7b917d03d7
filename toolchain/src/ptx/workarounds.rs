//! Rewrites the instructions that libNVVM chooses wrongly, or that NVIDIA's assembler gets wrong.
//!
//! Neither is ours to patch, and the assembler that counts is the one in the user's driver.

use crate::ptx::outline::marking_inline;

/// The array that `Thread::dynamic_shared` names, which neither compiler can declare.
const DYNAMIC_SHARED: &str = "vecadd_dynamic_shared";

/// The user's inline PTX is left as it is.
pub fn work_round(ptx: &str) -> String {
    let rewritten = rewrite(ptx, replacement);
    match rewritten.contains(DYNAMIC_SHARED) {
        true => {
            declare(&rewritten, &format!(".extern .shared .align 16 .b8 {DYNAMIC_SHARED}[];\n"))
        }
        false => rewritten,
    }
}

/// Puts declarations before all functions.
pub fn declare(ptx: &str, declarations: &str) -> String {
    ptx.replacen(".address_size 64\n", &format!(".address_size 64\n{declarations}"), 1)
}

/// An instruction and its operands.
type Statement<'a> = (&'a str, Vec<&'a str>);

/// Each line, with its statement unless that is inline PTX.
fn lines(ptx: &str) -> impl Iterator<Item = (&str, Option<Statement<'_>>)> {
    marking_inline(ptx.lines()).map(|(line, is_inline)| {
        let text = line.trim().strip_suffix(';').filter(|_| !is_inline);
        let parts = text.and_then(|text| text.split_once(char::is_whitespace));
        (
            line,
            parts
                .map(|(instruction, rest)| (instruction, rest.split(',').map(str::trim).collect())),
        )
    })
}

pub fn statements(ptx: &str) -> impl Iterator<Item = Statement<'_>> {
    lines(ptx).filter_map(|(_, statement)| statement)
}

pub fn rewrite(ptx: &str, replacement: impl Fn(&str, &[&str]) -> Option<String>) -> String {
    let rewritten = lines(ptx).map(|(line, statement)| {
        let rewritten =
            statement.and_then(|(instruction, operands)| replacement(instruction, &operands));
        rewritten.map_or_else(|| format!("{line}\n"), |rewritten| format!("\t{rewritten}\n"))
    });
    rewritten.collect()
}

/// The assembler does not look through this, though it leaves each byte in its place.
fn opaque_copy(to: &str, from: &str) -> String {
    format!("prmt.b32 {to}, {from}, 0, 0x3210;")
}

fn replacement(instruction: &str, operands: &[&str]) -> Option<String> {
    Some(match (instruction, operands) {
        // The assembler negates in 32 bits, and forgets to narrow the result: -i16::MIN is 32768.
        ("neg.s16", [to, from]) => format!("mul.lo.s16 {to}, {from}, -1;"),
        // It makes the same negation of this, once it has worked out that `a` is 0.
        ("sub.s16", [to, a, b]) => format!("mad.lo.s16 {to}, {b}, -1, {a};"),
        // It takes `abs` to be never negative, which that of the least integer is.
        ("abs.s16" | "abs.s32" | "abs.s64", [to, from]) => {
            let bits = &instruction["abs.s".len()..];
            format!(
                "{{ .reg .b{bits} minus; mul.lo.s{bits} minus, {from}, -1; \
                 min.u{bits} {to}, {from}, minus; }}"
            )
        }
        // It joins two of these into one instruction, and drops a negation in the first, even one that it has only
        // worked out for itself.
        ("min.s32" | "max.s32", [to, a, b]) => {
            format!("{instruction} {to}, {a}, {b}; {}", opaque_copy(to, to))
        }
        // After a branch on a signed comparison, it takes the unsigned one of the same values to be settled.
        ("setp.lt.s32" | "setp.le.s32" | "setp.gt.s32" | "setp.ge.s32", [to, a, b]) => {
            format!(
                "{{ .reg .b32 copy; {} {instruction} {to}, copy, {b}; }}",
                opaque_copy("copy", a)
            )
        }
        // It drops the complement that this makes with all ones, where a branch has settled the other value. A register may
        // hold all ones.
        ("xor.b32", [to, a, b]) if b.starts_with('%') || ["-1", "0xffffffff"].contains(b) => {
            format!("lop3.b32 {to}, {a}, {b}, 0, 0x3c;")
        }
        // It turns `x.min(1.0).max(0.0)` into a saturation, which gives 0 for a NaN. Negations are free.
        ("min.f32" | "min.f64", [to, a, b]) => {
            let float = &instruction["min.".len()..];
            format!(
                "{{ .reg .{float} minus<2>; neg.{float} minus0, {a}; neg.{float} minus1, {b}; \
                 max.{float} minus0, minus0, minus1; neg.{float} {to}, minus0; }}"
            )
        }
        // It goes on to use a signed field as if it were unsigned: `-1i8 as u32 as f32` gives -1.0. A narrow
        // parameter is such a field.
        ("bfe.s32" | "bfe.s64", [to, from, start, len]) => {
            let number = |text: &str| text.parse::<u32>().ok();
            let (bits, start) = (number(&instruction["bfe.s".len()..])?, number(start)?);
            let up = bits.saturating_sub(start + number(len)?);
            format!("shl.b{bits} {to}, {from}, {up}; shr.s{bits} {to}, {to}, {};", up + start)
        }
        ("ld.param.s8" | "ld.param.s16", [to, from]) => {
            let narrow = &instruction["ld.param.s".len()..];
            let wide = match to.trim_end_matches(|c: char| c.is_ascii_digit()) {
                "%rs" => 16,
                "%r" => 32,
                _ => 64,
            };
            format!("ld.param.u{narrow} {to}, {from}; cvt.s{wide}.s{narrow} {to}, {to};")
        }
        // Before sm_70, libNVVM makes this of a signed shift and a mask, and so loses the copies of the
        // sign. After an unsigned shift, a mask that reaches past the top has been dropped.
        ("bfe.u64", [to, from, start, len]) => {
            let (start, len) = (start.parse::<u32>().ok()?, len.parse::<u32>().ok()?);
            let mask = u64::MAX.checked_shr(64u32.checked_sub(len)?)?;
            (start + len > 64)
                .then(|| format!("shr.s64 {to}, {from}, {start}; and.b64 {to}, {to}, {mask};"))?
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::work_round;

    #[test]
    fn a_signed_field_is_shifted_out_and_a_signed_parameter_is_widened_apart() {
        assert_eq!(
            work_round("\tbfe.s32 \t%r2, %r1, 8, 4;\n\tld.param.s8 \t%rd1, [f_param_0];\n"),
            "\tshl.b32 %r2, %r1, 20; shr.s32 %r2, %r2, 28;\n\
             \tld.param.u8 %rd1, [f_param_0]; cvt.s64.s8 %rd1, %rd1;\n"
        );
    }

    #[test]
    fn only_a_field_that_reaches_past_the_sign_is_rewritten() {
        assert_eq!(
            work_round("\tbfe.u64 \t%rd6, %rd5, 56, 16;\n"),
            "\tshr.s64 %rd6, %rd5, 56; and.b64 %rd6, %rd6, 65535;\n"
        );
        for sound in [
            "\tbfe.u64 \t%rd6, %rd5, 48, 16;\n",
            "\t// begin inline asm\n\tbfe.u64 %rd6, %rd5, 56, 16;\n\t// end inline asm\n",
        ] {
            assert_eq!(work_round(sound), sound);
        }
    }
}
