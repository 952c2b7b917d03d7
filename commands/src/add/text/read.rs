//! Takes a file through the steps, and notes what was left out.

use super::columns::ColumnNames;
use super::layout::TableLayout;
use super::lines::{Line, sample, unwrapped_lines};
use super::location::{Location, SkippedLines};
use super::options::TextOptions;
use super::rows::RowParser;
use super::table::Table;
use super::{ambiguity, chunks, data_in_heading, decimal_mark, labels, separator};
use crate::add::excerpt::excerpt;
use crate::shared::{Progress, bad_input};
use anyhow::Result;

/// Of the heading's last lines, so many may name the columns, or give their units.
const HEADER_LINES: usize = 4;

pub fn read(
    name: &str,
    text: &str,
    options: &TextOptions,
    notices: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<Table> {
    let all = unwrapped_lines(text);
    let candidates =
        all.clone().filter(|line| line.number > options.skip_lines && !line.is_comment);
    let separator = (options.separator)
        .or_else(|| separator::declared(all.clone().next()?))
        .unwrap_or_else(|| separator::detect(candidates.clone(), options));
    let Some((first_row, labels)) =
        labels::first_row_and_count(candidates.clone(), separator, options.row_labels)
    else {
        return without_numbers(name, candidates, options, notices);
    };

    let filled = candidates.filter(Line::has_content);
    let (first_row, possible_header) =
        data_in_heading::find(filled.clone(), first_row, separator, labels)
            .map_or((first_row, None), |found| (found.first_row, found.possible_header));

    let heading = Heading::of(all.take_while(|line| line.number < first_row.number), options);
    notices.extend(heading.skipped.notice(name, ["a heading"; 2]));
    let header = heading.last.last().filter(|line| {
        !line.is_comment
            && line.number + 1 == first_row.number
            && separator::declared(**line).is_none()
    });
    let rows = sample(filled.skip_while(|line| line.number < first_row.number));
    let layout = &TableLayout {
        possible_header,
        ..TableLayout::new(
            name,
            separator,
            labels,
            (first_row, rows.get(1).copied()),
            header.copied(),
        )
    };
    if labels > 0 {
        notices.push(labels_notice(layout, options));
    }

    let chunks = chunks::split(text, heading.end + 1);
    let (mark, reason) = decimal_mark::detect(&chunks, layout, options, notices)?;
    let task = progress.begin(chunks.len() as u64);
    task.describe(format!("reading {name}"));
    let parser = RowParser { layout, mark, mark_reason: &reason };
    let above = heading.last_skipped.iter().chain(&heading.last);
    let names = above
        .filter_map(|&line| ColumnNames::of(line, layout, line.number <= options.skip_lines))
        .collect();
    let (table, comments) = Table::read(&parser, &chunks, names, &*task)?;
    notices.extend(comments.notice(name, ["a comment", "comments"]));
    ambiguity::check(layout, &rows, options, notices)?;
    Ok(table)
}

struct Heading<'a> {
    skipped: SkippedLines<'a>,
    /// Its last few lines, but none that the user had skipped.
    last: Vec<Line<'a>>,
    last_skipped: Option<Line<'a>>,
    /// The number of the line after which an empty row may be a missing value.
    end: usize,
}

impl<'a> Heading<'a> {
    fn of(lines: impl Iterator<Item = Line<'a>>, options: &TextOptions) -> Self {
        let mut heading = Self {
            skipped: SkippedLines::default(),
            last: Vec::new(),
            last_skipped: None,
            end: options.skip_lines,
        };
        for line in lines.filter(Line::has_content) {
            heading.skipped.add(line);
            if line.number <= options.skip_lines {
                heading.last_skipped = Some(line);
            } else if !(line.is_comment && line.is_numeric()) {
                heading.end = line.number;
                heading.last.push(line);
                heading.last.drain(..heading.last.len().saturating_sub(HEADER_LINES));
            }
        }
        heading
    }
}

fn labels_notice(layout: &TableLayout, options: &TextOptions) -> String {
    let which = if layout.labels == 1 {
        "column 1".into()
    } else {
        format!("columns 1 to {}", layout.labels)
    };
    let first = excerpt(
        layout.separator.texts(layout.first_row.text).nth(layout.labels - 1).unwrap_or_default(),
    );
    let otherwise =
        if options.row_labels.is_none() { "; --no-row-labels says otherwise" } else { "" };
    format!("{}: left out {which} as row labels, which start with {first}{otherwise}", layout.name)
}

fn without_numbers<'a>(
    name: &str,
    mut lines: impl Iterator<Item = Line<'a>>,
    options: &TextOptions,
    notices: &mut Vec<String>,
) -> Result<Table> {
    if options.row_labels > Some(0) {
        return Err(bad_input!("--row-labels leaves no numbers in {name}"));
    }
    if let Some(line) = lines.find(|line| line.text.contains(char::is_alphanumeric)) {
        let location = Location::new(name, line, 0, line.text.trim());
        return Err(bad_input!("{location} is not a number, and the file holds none"));
    }
    if options.skip_lines > 0 {
        return Err(bad_input!("--skip-lines {} leaves no numbers in {name}", options.skip_lines));
    }
    notices.push(format!("{name} holds no numbers, so it is an empty array"));
    Ok(Table::empty())
}
