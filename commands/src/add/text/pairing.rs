//! Holds two tables of one shape against each other, so that no cell is added to the wrong one.
//!
//! Each was tidied alone. This looks at what that left out: labels, names, and empty rows and columns.

use super::columns::{Gap, Names};
use super::table::Table;
use crate::add::excerpt::excerpt;
use crate::shared::bad_input;
use anyhow::Result;

/// Each table comes with its file's name.
pub fn require_aligned(both: [(&str, &Table); 2], notices: &mut Vec<String>) -> Result<()> {
    let [(_, a), (_, b)] = both;
    if let (Some((line, row)), true) =
        (&a.rising, a.rising.as_ref().map(|it| &it.1) == b.rising.as_ref().map(|it| &it.1))
    {
        let (name, row) = (
            both[0].0,
            excerpt(&Vec::from_iter(row.iter().take(30).map(u64::to_string)).join(" ")),
        );
        return Err(bad_input!(
            "{name}, line {line}: both files start with {row}, which can be read in more than one way\n  \
             for a header, give --skip-lines {line}\n  for a row, give --skip-lines 0"
        ));
    }
    // A vector may be a row in one file and a column in the other.
    let is_turned = a.rows != b.rows;
    let are_rows_labelled =
        !is_turned && a.labels().next().is_some() && b.labels().next().is_some();
    if are_rows_labelled {
        require_same_labels(both)?;
    } else {
        require_no_shift(both, [Axis::Rows, if is_turned { Axis::Columns } else { Axis::Rows }])?;
    }
    require_no_shift(both, [Axis::Columns, if is_turned { Axis::Rows } else { Axis::Columns }])?;
    // A column's labels are then what a row's names are.
    let labels = [a, b]
        .map(|table| (is_turned && table.columns == 1).then(|| Names::of_labels(table.labels())));
    match [0, 1].map(|side| labels[side].as_ref().or(both[side].1.names.as_ref())) {
        [Some(a), Some(b)] if a.all != b.all => compare_names(both, [a, b], notices),
        _ => Ok(()),
    }
}

fn require_same_labels([(name_a, a), (name_b, b)]: [(&str, &Table); 2]) -> Result<()> {
    let Some((row, (in_a, in_b))) =
        (1usize..).zip(a.labels().zip(b.labels())).find(|(_, (in_a, in_b))| in_a != in_b)
    else {
        return Ok(());
    };
    Err(bad_input!(
        "the row labels differ: row {row} is {} in {name_a}, and {} in {name_b}\n  give both files the same rows in the same order, or save one with no labels",
        excerpt(in_a),
        excerpt(in_b)
    ))
}

#[derive(Clone, Copy)]
enum Axis {
    Rows,
    Columns,
}

/// Gaps that only one table has are spacers. If each has one that the other lacks, they may be missing values.
fn require_no_shift(both: [(&str, &Table); 2], axes: [Axis; 2]) -> Result<()> {
    let gaps = |side: usize| -> Box<dyn Iterator<Item = Gap>> {
        match axes[side] {
            Axis::Rows => Box::new(both[side].1.empty_rows()),
            Axis::Columns => Box::new(both[side].1.empty_columns.iter().copied()),
        }
    };
    let (mut sides, mut unmatched) = ([gaps(0).peekable(), gaps(1).peekable()], [None; 2]);
    while let Some(least) = sides.iter_mut().filter_map(|gaps| Some(gaps.peek()?.position)).min() {
        match sides.each_mut().map(|gaps| gaps.next_if(|gap| gap.position == least)) {
            [Some(gap), None] => _ = unmatched[0].get_or_insert(gap.place),
            [None, Some(gap)] => _ = unmatched[1].get_or_insert(gap.place),
            _ => {}
        }
    }
    let [Some(in_a), Some(in_b)] = unmatched else { return Ok(()) };
    let [in_a, in_b] = [(0, in_a), (1, in_b)].map(|(side, place)| match axes[side] {
        Axis::Rows => format!("{}, line {place} is an empty row", both[side].0),
        Axis::Columns => format!("{}, column {place} is an empty column", both[side].0),
    });
    Err(bad_input!(
        "{in_a}, and {in_b} in another place, so skipping them would pair the wrong cells\n  write nan where a value is missing; if they are only spacers, delete them"
    ))
}

fn compare_names(
    both: [(&str, &Table); 2],
    names @ [a, b]: [&Names; 2],
    notices: &mut Vec<String>,
) -> Result<()> {
    let (mut is_reordered, mut is_shifted) = (false, false);
    // Case is ignored too, unless it is all that tells two names apart, as with `t` and `T`.
    for key in [str::to_owned as fn(&str) -> String, str::to_lowercase] {
        let [in_a, in_b] = names.map(|names| names.places(key));
        let mut shared = Vec::from_iter(
            in_a.iter().filter_map(|(name, &place)| Some((place?, (*in_b.get(name)?)?))),
        );
        shared.sort_unstable();
        is_reordered |= !shared.is_sorted_by_key(|&(_, in_b)| in_b);
        is_shifted |= shared.iter().any(|&(in_a, in_b)| a.all[in_a].1 != b.all[in_b].1);
    }
    let [in_a, in_b] = [0, 1].map(|side| format!("{}, {}", both[side].0, names[side].described));
    let has_empty_column = both.iter().any(|(_, table)| !table.empty_columns.is_empty());
    if (is_reordered || (is_shifted && has_empty_column)) && !a.is_skipped && !b.is_skipped {
        let how = if is_reordered {
            "have the same names in another order"
        } else {
            "would be shifted by skipping an empty column"
        };
        return Err(bad_input!(
            "the columns {how}: {in_a}, and {in_b}\n  columns are paired by their places, so give both files the same order"
        ));
    }
    if is_shifted || is_reordered {
        notices.push(format!(
            "columns are paired by their places, not their names: {in_a}, and {in_b}"
        ));
    }
    Ok(())
}
