//! Rewrites the instructions that libNVVM chooses wrongly, or that NVIDIA's assembler gets wrong.
//!
//! Neither is ours to patch, and the assembler that counts is the one in the user's driver.

/// The user's inline PTX is left as it is.
pub fn mend(ptx: &str) -> String {
    let mut is_inline = false;
    let mend_line = |line: &str| {
        match line.trim() {
            "// begin inline asm" => is_inline = true,
            "// end inline asm" => is_inline = false,
            statement if !is_inline => {
                if let Some(mended) = replacement(statement) {
                    return format!("\t{mended}\n");
                }
            }
            _ => {}
        }
        format!("{line}\n")
    };
    ptx.lines().map(mend_line).collect()
}

fn replacement(statement: &str) -> Option<String> {
    let (instruction, operands) = statement.strip_suffix(';')?.split_once(char::is_whitespace)?;
    let operands = Vec::from_iter(operands.split(',').map(str::trim));
    Some(match (instruction, &operands[..]) {
        // The assembler negates in 32 bits, and forgets to narrow the result: -i16::MIN is 32768.
        ("neg.s16", [to, from]) => format!("mul.lo.s16 {to}, {from}, -1;"),
        // It takes `abs` to be never negative, which that of the least integer is.
        ("abs.s16" | "abs.s32" | "abs.s64", [to, from]) => {
            let bits = &instruction["abs.s".len()..];
            format!(
                "{{ .reg .b{bits} minus; mul.lo.s{bits} minus, {from}, -1; \
                 min.u{bits} {to}, {from}, minus; }}"
            )
        }
        // It turns `x.min(1.0).max(0.0)` into a saturation, which gives 0 for a NaN. Negations are free.
        ("min.f32", [to, a, b]) => format!(
            "{{ .reg .f32 minus<2>; neg.f32 minus0, {a}; neg.f32 minus1, {b}; \
             max.f32 minus0, minus0, minus1; neg.f32 {to}, minus0; }}"
        ),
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
    use super::mend;

    #[test]
    fn only_a_field_that_reaches_past_the_sign_is_rewritten() {
        assert_eq!(
            mend("\tbfe.u64 \t%rd6, %rd5, 56, 16;\n"),
            "\tshr.s64 %rd6, %rd5, 56; and.b64 %rd6, %rd6, 65535;\n"
        );
        for sound in [
            "\tbfe.u64 \t%rd6, %rd5, 48, 16;\n",
            "\t// begin inline asm\n\tbfe.u64 %rd6, %rd5, 56, 16;\n\t// end inline asm\n",
        ] {
            assert_eq!(mend(sound), sound);
        }
    }
}
