//! Has a spread kernel make neighbouring loads together.
//!
//! Such a kernel has few threads, which wait for each load. The assembler would move loads up by itself, but not past a
//! division or a root, since it makes those into branches.

use crate::ptx::outline::words;

/// They use registers alone, and always go on to the next instruction.
const ARITHMETIC: [&str; 18] = [
    "abs", "add", "and", "cvt", "div", "fma", "mad", "max", "min", "mov", "mul", "neg", "rcp",
    "rsqrt", "selp", "setp", "sqrt", "sub",
];
/// With more, their registers would cost more than the waits.
const MOST_TOGETHER: usize = 8;

/// The registers that a plain load from global memory writes, and the one that has its address.
fn load(line: &str) -> Option<(Vec<&str>, &str)> {
    let (_, operands) = line.trim().strip_prefix("ld.global.")?.split_once(char::is_whitespace)?;
    let (written, address) =
        operands.strip_suffix("];").filter(|rest| !rest.contains(';'))?.split_once('[')?;
    Some((
        words(written).filter(|word| !word.is_empty()).collect(),
        words(address).find(|word| !word.is_empty())?,
    ))
}

/// Moves each load up to the one before it from the same address register, where only arithmetic on other registers is between.
pub fn hoist_loads(ptx: &str) -> String {
    let (mut lines, mut is_spread) = (Vec::<&str>::new(), false);
    // Where the next load may go, and how many are there already.
    let (mut place, mut together) = (0, 0);
    for line in ptx.split_inclusive('\n') {
        if line.starts_with('.') {
            is_spread = line.contains(".entry spread_");
        }
        let Some((written, address)) = load(line).filter(|_| is_spread) else {
            lines.push(line);
            continue;
        };
        let can_pass = |other: &&str| {
            let is_arithmetic =
                other.trim().split_once('.').is_some_and(|(name, _)| ARITHMETIC.contains(&name));
            is_arithmetic
                && other.matches(';').count() == 1
                && !words(other).any(|word| word == address || written.contains(&word))
        };
        let follows_its_like =
            place > 0 && load(lines[place - 1]).is_some_and(|(_, same)| same == address);
        if !(follows_its_like && together < MOST_TOGETHER && lines[place..].iter().all(can_pass)) {
            (place, together) = (lines.len(), 0);
        }
        lines.insert(place, line);
        (place, together) = (place + 1, together + 1);
    }
    lines.concat()
}

#[cfg(test)]
mod tests {
    use super::hoist_loads;

    #[test]
    fn a_load_passes_nothing_that_could_change_its_meaning() {
        let (first, second) =
            ("\tld.global.v2.f32 {%f1, %f2}, [%rd1];\n", "\tld.global.f32 %f3, [%rd1+8];\n");
        let is_hoisted = |entry: &str, between: &str| {
            let [before, after] = [[between, "\n", second], [second, between, "\n"]]
                .map(|rest| format!(".entry {entry}(\n{first}{}", rest.concat()));
            assert!([&before, &after].contains(&&hoist_loads(&before)));
            hoist_loads(&before) == after
        };
        assert!(is_hoisted("spread_f", "\tdiv.rn.f32 %f30, %f1, %f2;"));
        assert!(!is_hoisted("tuned_f", "\tdiv.rn.f32 %f30, %f1, %f2;"));
        for between in [
            "\tadd.s64 %rd1, %rd1, 8;",
            "\tadd.rn.f32 %f4, %f3, %f2;",
            "\tmov.f32 %f3, %f2;",
            "\tst.global.f32 [%rd2], %f2;",
            "\tmov.f32 %f4, %f2; st.global.f32 [%rd2], %f2;",
            "\t@%p1 bra END;",
            "\tmembar.gl;",
            "AGAIN:",
            "\t{",
        ] {
            assert!(!is_hoisted("spread_f", between), "{between}");
        }
    }
}
