//! Declares the shared arrays that the PTX names. `room_for!` in vecadd-device says why.

use crate::ptx::assemble::declared_name;
use crate::ptx::outline::{Outline, words};
use std::collections::{BTreeMap, BTreeSet};

const BYTES_IN_A_BLOCK: usize = 48 << 10;
const ALIGNMENT: usize = 8;

/// The error names a kernel whose arrays do not fit.
pub fn declare(ptx: &str) -> Result<String, String> {
    let with_size = |word| Some((word, str::rsplit_once(word, "_vecadd_shared_")?.1.parse().ok()?));
    let (outline, mut declarations) = (Outline::of(ptx), String::new());
    let mut totals = BTreeMap::<_, usize>::new();
    for (array, bytes) in BTreeSet::<(_, usize)>::from_iter(words(ptx).filter_map(with_size)) {
        let bytes = bytes.max(1).next_multiple_of(ALIGNMENT);
        // A type that needs 16 has a multiple of 16 bytes.
        let alignment = if bytes % 16 == 0 { 16 } else { ALIGNMENT };
        declarations += &format!(".shared .align {alignment} .b8 {array}[{bytes}];\n");
        outline
            .entries_that_reach(array)
            .for_each(|entry| *totals.entry(entry).or_default() += bytes);
    }
    match totals.into_iter().find(|&(_, total)| total > BYTES_IN_A_BLOCK) {
        Some((entry, total)) => Err(format!(
            "error: in the kernel `{}`: the shared arrays take {total} bytes, and a block has {BYTES_IN_A_BLOCK}",
            declared_name(entry)
        )),
        None => Ok(crate::ptx::workarounds::declare(ptx, &declarations)),
    }
}
