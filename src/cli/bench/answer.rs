//! The report's answer in words: from what size the GPU pays.

use std::fmt::{self, Formatter};
use vecadd_commands::bench::{BreakEven, Conclusion, Op};
use vecadd_commands::shared::units::{grouped, length};

pub fn write(f: &mut Formatter<'_>, conclusion: &Conclusion) -> fmt::Result {
    let opponents = [
        ("the CPU loop", &conclusion.against_cpu_loop),
        ("all CPU cores", &conclusion.against_all_cores),
    ];
    for (opponent, break_even) in opponents {
        writeln!(f, "\nFor {} {}, against {opponent}:", conclusion.dtype, conclusion.op)?;
        write_break_even(f, break_even, conclusion)?;
    }
    Ok(())
}

fn write_break_even(
    f: &mut Formatter<'_>,
    from: &BreakEven,
    conclusion: &Conclusion,
) -> fmt::Result {
    let wins = |from: Option<usize>| match from {
        Some(len) => format!("breaks even at {} elements", length(len)),
        None => "does not break even".into(),
    };
    writeln!(f, "  With resident data, the GPU {} when the caches are cold.", wins(from.resident))?;
    writeln!(f, "  When they are warm, it {}.", wins(from.resident_warm))?;
    write!(f, "  With transfers, it {}", wins(from.with_pageable_transfers))?;
    if from.with_pinned_transfers.is_some() {
        write!(f, "; from pinned memory, it {}", wins(from.with_pinned_transfers))?;
    }
    write!(f, ".\n  At {} elements, ", length(conclusion.largest_length))?;
    let work = if conclusion.op == Op::Add { "add" } else { "run" };
    match from.adds_to_repay_transfers {
        None => writeln!(f, "no number of {work}s on resident data repays the transfers."),
        Some(1) => writeln!(f, "the first {work} on resident data repays the transfers."),
        Some(count) => {
            writeln!(f, "{} {work}s on resident data repay the transfers.", grouped(count.into()))
        }
    }
}
