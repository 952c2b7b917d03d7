//! Holds two tables of one shape against each other, so that no cell is added to the wrong one.

use super::layout::Role;
use super::left_out::Names;
use super::table::Table;
use crate::bad_input;
use crate::files::excerpt::excerpt;
use anyhow::Result;
use itertools::Itertools;

/// Each table comes with its file's name.
pub fn require_aligned(both: [(&str, &Table); 2], notices: &mut Vec<String>) -> Result<()> {
    let [(name_a, a), (name_b, b)] = both;
    if a.left_out.starts_rising && b.left_out.starts_rising && a.row(0).eq(b.row(0)) {
        let (line, row) = (a.line_of(0), excerpt(&a.row(0).take(30).join(" ")));
        return Err(bad_input!(
            "{name_a}, line {line}: both files start with {row}, which can be read in more than one way\n  \
             for a header, give --skip-lines {line}\n  for a row, give --skip-lines 0"
        ));
    }
    // A vector may be a row in one file and a column in the other.
    let is_turned = a.rows != b.rows;
    let mut labels = a.found.labels.lines().zip(b.found.labels.lines()).zip(1usize..).peekable();
    if is_turned || labels.peek().is_none() {
        require_no_shift(both, [true, !is_turned])?;
    } else if let Some(((in_a, in_b), row)) = labels.find(|((in_a, in_b), _)| in_a != in_b) {
        let [in_a, in_b] = [in_a, in_b].map(excerpt);
        return Err(bad_input!(
            "the row labels differ: row {row} is {in_a} in {name_a}, and {in_b} in {name_b}\n  \
             give both files the same rows in the same order, or save one with no labels"
        ));
    }
    require_no_shift(both, [false, is_turned])?;

    // A column's labels are then what a row's names are.
    let labels = [a, b].map(|it| (is_turned && it.columns == 1).then(|| labels_as_names(it)));
    let names = [0, 1].map(|side| labels[side].as_ref().unwrap_or(&both[side].1.left_out.names));
    // Case is ignored too, unless it is all that tells two names apart, as with `t` and `T`.
    let shared = [shared_names(names, str::to_owned), shared_names(names, str::to_lowercase)];
    let is_reordered = shared.iter().any(|places| !places.is_sorted_by_key(|it| it.1));
    let is_shifted = shared.concat().iter().any(|&(a, b)| names[0].all[a].1 != names[1].all[b].1);
    let has_empty_column = [a, b].iter().any(|it| it.left_out.columns.contains(&Role::Empty));
    let shown = format!("{name_a}, {}, and {name_b}, {}", names[0].described, names[1].described);
    if (is_reordered || is_shifted && has_empty_column) && !names.iter().any(|it| it.is_skipped) {
        let how = match is_reordered {
            true => "have the same names in another order",
            false => "would be shifted by skipping an empty column",
        };
        return Err(bad_input!(
            "the columns {how}: {shown}\n  columns are paired by their places, so give both files the same order"
        ));
    } else if is_shifted || is_reordered {
        notices.push(format!("columns are paired by their places, not their names: {shown}"));
    }
    Ok(())
}

fn labels_as_names(table: &Table) -> Names {
    let labels = table.found.labels.lines();
    let described = format!("the labels are {}", excerpt(&labels.clone().take(10).join(", ")));
    let all = labels.map(Box::from).zip((0..).map(Some)).collect();
    Names { all, described, is_skipped: false }
}

/// The two places of each name that both have once. A unit may be repeated.
fn shared_names(names: [&Names; 2], key: fn(&str) -> String) -> Vec<(usize, usize)> {
    let [a, b] = names.map(|it| it.all.iter().map(|it| key(&it.0)).zip(0..).into_group_map());
    let once = |places: &Vec<usize>| places.iter().copied().exactly_one().ok();
    let named = a.iter().filter(|(name, _)| !name.is_empty());
    named.filter_map(|(name, in_a)| once(in_a).zip(once(b.get(name)?))).sorted().collect()
}

/// Gaps that only one table has are spacers. If each has one that the other lacks, they may be missing values.
fn require_no_shift(both: [(&str, &Table); 2], are_rows: [bool; 2]) -> Result<()> {
    // Each gap is the number of values before it, and its own place.
    let [a, b] = [0, 1].map(|side| {
        let ((_, table), mut values) = (both[side], 0);
        let roles = if are_rows[side] { &table.found.lines } else { &table.left_out.columns };
        roles.iter().zip(1usize..).filter_map(move |(role, place)| {
            values += usize::from(*role == Role::Value);
            matches!(role, Role::Empty | Role::CommentedRow).then_some((values, place))
        })
    });
    let mut unmatched = a.merge_join_by(b, |a, b| a.0.cmp(&b.0)).filter(|it| !it.is_both());
    let Some(first) = unmatched.next() else { return Ok(()) };
    let Some(other) = unmatched.find(|it| it.is_left() != first.is_left()) else { return Ok(()) };
    let [first, other] = [first, other].map(|gap| {
        let (side, (_, place)) = (usize::from(gap.is_right()), gap.into_left());
        let (axis, what) = if are_rows[side] { ("line", "row") } else { ("column", "column") };
        format!("{}, {axis} {place} is an empty {what}", both[side].0)
    });
    Err(bad_input!(
        "{first}, and {other} in another place, so skipping them would pair the wrong cells\n  write nan where a value is missing; if they are only spacers, delete them"
    ))
}
