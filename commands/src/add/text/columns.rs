//! What a table keeps of its form, to be held against another: its gaps, and its columns' names.

use super::cells::Splitter;
use super::layout::Layout;
use super::lines::{Lines, words};
use crate::add::excerpt::excerpt;
use std::collections::HashMap;

/// An empty row or column.
#[derive(Clone, Copy)]
pub struct Gap {
    /// How many rows or columns of values come before it.
    pub position: usize,
    /// The number of its line or its column.
    pub place: usize,
}

/// The names of a table's columns.
pub struct Names {
    /// Where they are, and the first of them.
    pub described: String,
    /// By `--skip-lines`. The line may then as well be a row.
    pub is_skipped: bool,
    /// Each with its place among the columns of values, if it heads one.
    pub all: Vec<(Box<str>, Option<usize>)>,
}

impl Names {
    /// Of the heading's last line. If that is no header, it needs a word for each column.
    pub fn of(line: Lines, layout: &Layout, is_skipped: bool) -> Option<Self> {
        let (mut all, count) = (Vec::new(), layout.is_value.iter().filter(|&&is| is).count());
        if layout.header.is_some() {
            let (mut is_value, mut places) =
                (layout.is_value.iter().skip(layout.is_header_short.into()), 0..);
            Splitter::new(layout.separator).each(line.text, true, |name| {
                all.push((
                    name.into(),
                    is_value.next().filter(|&&is| is).and_then(|_| places.next()),
                ));
            });
        } else {
            let skipped = words(line.text)
                .count()
                .checked_sub(count)
                .filter(|&more| more <= layout.labels)?;
            all.extend(words(line.text).skip(skipped).map(Box::from).zip((0..).map(Some)));
        }
        Some(Self {
            described: format!("line {} has {}", line.number, excerpt(line.text.trim())),
            is_skipped,
            all,
        })
    }

    pub fn of_labels<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> Self {
        let described = format!(
            "column 1 has {}",
            excerpt(&Vec::from_iter(labels.clone().take(10)).join(", "))
        );
        Self {
            described,
            is_skipped: false,
            all: labels.map(Box::from).zip((0..).map(Some)).collect(),
        }
    }

    /// Each name's place in `all`, unless it is repeated, as a unit may be.
    pub fn places(&self, key: fn(&str) -> String) -> HashMap<String, Option<usize>> {
        let mut places = HashMap::new();
        for (place, (name, _)) in
            self.all.iter().enumerate().filter(|(_, (name, _))| !name.is_empty())
        {
            places.entry(key(name)).and_modify(|it| *it = None).or_insert(Some(place));
        }
        places
    }
}
