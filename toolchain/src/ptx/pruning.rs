//! Keeps only those kernels of a function that suit its weight. The host chooses among the ones that it finds.
//!
//! Most kernels have many copies of the function, to keep many loads in flight. A heavy function gains nothing by that,
//! and the driver would take seconds to compile it.

use crate::ptx::outline::{Outline, marking_inline, words};
use std::collections::HashSet;

/// An entry with one call of a function, which the attributes add for this. It is never kept.
const WEIGHT: &str = "vecadd_weight_";
/// The kernel with one copy, which every function has.
const SPREAD: &str = "spread_";
/// With no more instructions than this, and no loop or call, a function is too quick to gain by being spread.
const LIGHT: usize = 128;
/// The other kernels, each with the most instructions that it is kept for.
const OF_TRANSFORM: &[(&str, usize)] = &[("general_", 320), ("tuned_", 320), ("paired_", 160)];
const OF_REDUCTION: &[(&str, usize)] = &[("reduce_", 240), ("runs_", 200)];

pub fn prune(ptx: &str) -> String {
    let (outline, mut unwanted) = (Outline::of(ptx), HashSet::new());
    let names = HashSet::<&str>::from_iter(outline.names());
    for (entry, function) in
        outline.names().filter_map(|name| Some((name, name.strip_prefix(WEIGHT)?)))
    {
        let (weight, is_straight) = weigh(outline.lines_of(entry));
        let named = |kernel: &str| format!("{kernel}{function}");
        let own =
            if names.contains(&*named(OF_TRANSFORM[0].0)) { OF_TRANSFORM } else { OF_REDUCTION };
        let too_long = own.iter().filter(|&&(_, most)| weight > most);
        unwanted.extend(too_long.map(|(kernel, _)| named(kernel)).chain([entry.into()]));
        unwanted.extend((weight <= LIGHT && is_straight).then(|| named(SPREAD)));
    }
    let mut is_in_unwanted = false;
    let kept = marking_inline(ptx.split_inclusive('\n')).filter(|&(line, is_inline)| {
        if is_inline {
            return !is_in_unwanted;
        }
        let is_about_one = !line.starts_with('\t') || line.contains(".globl");
        let is_named =
            |word: &str| unwanted.contains(word.trim_start_matches("vecadd_record_layouts_"));
        let names_one = is_about_one && words(line).any(is_named);
        let is_dropped = is_in_unwanted || names_one;
        is_in_unwanted =
            (is_in_unwanted || (names_one && line.contains(".entry "))) && !line.starts_with('}');
        !is_dropped
    });
    kept.map(|(line, _)| line).collect()
}

/// Its instructions, and whether it has no call and no branch backwards.
fn weigh(lines: &[&str]) -> (usize, bool) {
    let instructions = lines.iter().filter(|line| line.ends_with(';') && !line.starts_with('.'));
    let mut labels = HashSet::new();
    let is_straight = lines.iter().all(|line| {
        labels.extend(line.strip_suffix(':'));
        !words(line)
            .any(|word| word.starts_with("call") || (labels.contains(word) && line.contains("bra")))
    });
    (instructions.count(), is_straight)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(kernels: &str, body: &str) -> String {
        let entry = |name: &str| {
            format!(
                ".visible .global .b8 vecadd_record_layouts_{name}[8];\n\t// .globl\t{name}\n\
                 .visible .entry {name}(\n\t.param .u64 {name}_param_0\n)\n{{\n{body}\n\tret;\n}}\n"
            )
        };
        let names = kernels.split(' ').chain(["spread_f", "vecadd_weight_f", "weight_f"]);
        let pruned = prune(&String::from_iter(names.map(entry)));
        let entries =
            Vec::from_iter(Outline::of(&pruned).names().filter(|name| !name.contains("record")));
        assert_eq!(pruned, String::from_iter(entries.iter().copied().map(entry)));
        entries.join(" ")
    }

    #[test]
    fn a_function_keeps_the_kernels_that_suit_its_weight() {
        let (transform, adds) =
            ("tuned_f paired_f general_f", |count| "\tadd.s32 %r1, %r1, 1;\n".repeat(count));
        let all = "tuned_f paired_f general_f spread_f weight_f";
        assert_eq!(kept(transform, "\t@%p1 bra END;\nEND:"), "tuned_f paired_f general_f weight_f");
        assert_eq!(kept(transform, "AGAIN:\n\t@%p1 bra AGAIN;"), all);
        assert_eq!(kept(transform, "\tcall.uni (), helper, ();"), all);
        assert_eq!(kept(transform, &adds(150)), all);
        let inline = "\t// begin inline asm\n\t{\n.reg .b32 t;\n}\n\t// end inline asm\n";
        assert_eq!(kept(transform, &(inline.to_owned() + &adds(150))), all);
        assert_eq!(kept(transform, &adds(200)), "tuned_f general_f spread_f weight_f");
        assert_eq!(kept(transform, &adds(400)), "spread_f weight_f");
        assert_eq!(kept("reduce_f runs_f", &adds(220)), "reduce_f spread_f weight_f");
        // Here `tuned_f` is a kernel of the user's.
        assert_eq!(kept("reduce_f runs_f tuned_f", &adds(400)), "tuned_f spread_f weight_f");
    }
}
