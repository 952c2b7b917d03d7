//! Holds two tables of one shape against each other, so that no cell is added to the wrong one.
//!
//! Each was tidied alone. This looks at what that left out: labels, names, and empty rows and columns.

use super::columns::{ColumnNames, Gap, UNNAMED};
use super::table::Table;
use crate::add::excerpt::excerpt;
use crate::shared::bad_input;
use anyhow::Result;
use std::iter::Peekable;

/// Each table comes with its file's name.
pub fn require_aligned(both: [(&str, &Table); 2], notices: &mut Vec<String>) -> Result<()> {
    let [(_, a), (_, b)] = both;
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
    let labels = [a, b].map(|table| {
        (is_turned && table.columns == 1).then(|| ColumnNames::of_labels(table.labels()))
    });
    let [of_a, of_b] = [0, 1].map(|side| both[side].1.names.iter().chain(&labels[side]));
    for names in of_a.flat_map(|of_a| of_b.clone().map(move |of_b| [of_a, of_b])) {
        compare_names(both, names, notices)?;
    }
    Ok(())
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
    let [Some(in_a), Some(in_b)] = first_unmatched([gaps(0).peekable(), gaps(1).peekable()]) else {
        return Ok(());
    };
    let [in_a, in_b] = [(0, in_a), (1, in_b)].map(|(side, place)| match axes[side] {
        Axis::Rows => format!("{}, line {place} is an empty row", both[side].0),
        Axis::Columns => format!("{}, column {place} is an empty column", both[side].0),
    });
    Err(bad_input!(
        "{in_a}, and {in_b} in another place, so skipping them would pair the wrong cells\n  write nan where a value is missing; if they are only spacers, delete them"
    ))
}

/// For each side, the place of the first gap that is longer than the other side's at that position.
fn first_unmatched(
    mut sides: [Peekable<Box<dyn Iterator<Item = Gap> + '_>>; 2],
) -> [Option<usize>; 2] {
    let mut first = [None; 2];
    while let Some(position) = sides.iter_mut().filter_map(|gaps| Some(gaps.peek()?.position)).min()
    {
        let places = sides.each_mut().map(|gaps| gaps.peek().map(|gap| gap.place));
        let [a, b]: [usize; 2] = sides.each_mut().map(|gaps| {
            std::iter::from_fn(|| gaps.next_if(|gap| gap.position == position))
                .map(|gap| gap.len)
                .sum()
        });
        let longer = usize::from(b > a);
        first[longer] = first[longer].or(places[longer].filter(|_| a != b));
    }
    first
}

fn compare_names(
    both: [(&str, &Table); 2],
    names @ [a, b]: [&ColumnNames; 2],
    notices: &mut Vec<String>,
) -> Result<()> {
    if a.all.is_empty() || b.all.is_empty() || (&a.all, &a.of_values) == (&b.all, &b.of_values) {
        return Ok(());
    }
    let sorted = names.map(|names| {
        let mut sorted = Vec::from_iter(names.all.iter().copied().filter(|&name| name != UNNAMED));
        sorted.sort_unstable();
        sorted
    });
    let is_in = |side: usize, name: &u64| sorted[side].binary_search(name).is_ok();
    let shared = |side: usize| names[side].all.iter().filter(move |name| is_in(1 - side, name));
    let is_reordered = shared(0).ne(shared(1))
        && sorted[0]
            .iter()
            .filter(|name| is_in(1, name))
            .eq(sorted[1].iter().filter(|name| is_in(0, name)));
    // A name that is repeated, as a unit may be, says nothing of a column's place.
    let is_single_in = |side: usize, name: &u64| {
        sorted[side].partition_point(|each| each <= name)
            - sorted[side].partition_point(|each| each < name)
            == 1
    };
    let is_single = |name: &u64| is_single_in(0, name) && is_single_in(1, name);
    let is_shifted = a.all[a.of_values.clone()]
        .iter()
        .zip(&b.all[b.of_values.clone()])
        .any(|(name, other)| name != other && (is_single(name) || is_single(other)));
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
