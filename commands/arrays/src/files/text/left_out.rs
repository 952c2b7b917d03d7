//! Says what a table leaves out of its file, and keeps what the pairing needs of that.

use super::layout::{Layout, Role};
use super::lines::{filled_lines, words};
use super::rows::Found;
use crate::files::excerpt::excerpt;
use itertools::Itertools;

#[derive(Default)]
pub struct LeftOut {
    pub notices: Vec<String>,
    /// Whether the file has a heading, a comment or a label.
    pub is_any: bool,
    pub names: Names,
    pub columns: Vec<Role>,
    /// Whether the first row could be a header.
    pub starts_rising: bool,
}

#[derive(Default)]
pub struct Names {
    /// Each with its place among the columns of values, if it heads one.
    pub all: Vec<(Box<str>, Option<usize>)>,
    /// Where they are, and the first of them.
    pub described: String,
    /// By `--skip-lines`. The line may then as well be a row.
    pub is_skipped: bool,
}

impl LeftOut {
    pub fn of(layout: &Layout, found: &Found, rows: usize) -> Self {
        let (file, mut notices, mut names, mut end) = (layout.file, vec![], Names::default(), 0);
        let mut note = |notice: &str| notices.push(format!("{}: {notice}", file.name));
        let below = layout.header.map_or(layout.first_row, |header| file.below(header));
        if let Some(last) = filled_lines(file.before(below)).last() {
            end = file.line_of(last);
            let shown = excerpt(last.trim());
            note(&match end {
                1 => format!("skipped line 1 as a heading: {shown}"),
                _ => format!("skipped lines 1 to {end} as a heading, which ends with {shown}"),
            });
            let is_skipped = file.options.skip_lines >= Some(end);
            let described = format!("line {end} has {shown}");
            names = Names { all: names_in(last, layout), described, is_skipped };
        }
        let is_comment = |it: &(usize, &Role)| matches!(it.1, Role::Comment | Role::CommentedRow);
        let mut comments = (1..).zip(&found.lines).skip(end).filter(is_comment);
        if let Some((first, _)) = comments.next() {
            note(&format!("skipped comments, {} in all, from line {first}", 1 + comments.count()));
        }
        if let Some((first, last)) = found.labels.lines().next().zip(found.labels.lines().last()) {
            let [first, last] = [first, last].map(excerpt);
            let places = layout.columns.iter().positions(|&it| it == Role::Label).map(|it| it + 1);
            let places = places.format(" and column ");
            note(&format!("left out column {places} as row labels, from {first} to {last}"));
        }
        let is_any = !notices.is_empty();
        let advice = "column 1 counts up, and is added; if it labels the rows, give --row-labels";
        notices.extend(layout.has_counter.then(|| format!("{}: {advice}", file.name)));

        let cells = layout.separator.cells(layout.first_row).zip(&layout.columns);
        let mut wholes = cells.filter(|it| *it.1 == Role::Value).map(|it| it.0.parse::<u64>().ok());
        let starts_rising = (layout.header, file.options.skip_lines) == (None, None)
            && rows.min(layout.count(Role::Value)) > 1
            && wholes.clone().is_sorted_by(|a, b| a < b)
            && wholes.all(|whole| whole.is_some());
        Self { notices, is_any, names, columns: layout.columns.clone(), starts_rising }
    }
}

/// Of the heading's last line. If that is no header, it needs a word for each column.
fn names_in(line: &str, layout: &Layout) -> Vec<(Box<str>, Option<usize>)> {
    let (roles, mut places) = (&layout.columns[layout.is_header_short.into()..], 0..);
    if layout.header.is_some() {
        let places = roles.iter().map(|&it| if it == Role::Value { places.next() } else { None });
        return layout.separator.cells(line).map(Box::from).zip(places).collect();
    }
    let more = words(line).count().checked_sub(layout.count(Role::Value));
    let skipped = more.filter(|&more| more <= layout.count(Role::Label)).unwrap_or(usize::MAX);
    words(line).skip(skipped).map(Box::from).zip(places.map(Some)).collect()
}
