//! Says where a file could as well be read in another way, and names the flag for that.

use super::cells::Separator;
use super::errors::empty_cell;
use super::layout::TableLayout;
use super::lines::{CELLS_SAMPLED, Line};
use super::number::{DecimalMark, counts_from, is_name, is_number};
use super::options::TextOptions;
use crate::add::excerpt::excerpt;
use crate::shared::bad_input;
use anyhow::Result;
use std::collections::HashSet;

/// `rows` are the first of a table that has been read with no fault.
pub fn check(
    layout: &TableLayout,
    rows: &[Line],
    options: &TextOptions,
    notices: &mut Vec<String>,
) -> Result<()> {
    let at_line =
        |(row, message): (Line, String)| format!("{}, line {}: {message}", layout.name, row.number);
    if options.separator.is_none() {
        if let Some((row, column)) = empty_cell_between_spaces(layout, rows) {
            return Err(empty_cell(layout, row, column));
        }
        if let Some(message) = one_name_over_commas(layout, rows)
            .filter(|_| options.row_labels.is_none())
            .or_else(|| label_ending_in_number(layout, rows))
            .filter(|_| !options.decimal_point)
        {
            return Err(bad_input!("{}", at_line(message)));
        }
        notices.extend(
            run_of_tabs(layout, rows)
                .or_else(|| split_number(layout, rows))
                .or_else(|| joined_numbers(layout, rows))
                .map(at_line),
        );
    }
    if options.skip_lines == 0 {
        notices.extend(numeric_header(layout, rows).map(at_line));
    }
    if options.row_labels.is_none() && layout.labels == 0 {
        notices.extend(counting_column(layout, rows).map(at_line));
    }
    if layout.labels > 0 && options.row_labels.is_none() {
        notices.extend(further_label(layout, rows).map(at_line));
    }
    Ok(())
}

type Ambiguity<'a> = Option<(Line<'a>, String)>;

fn trimmed<'a>(row: &Line<'a>) -> &'a str {
    Separator::None.trim_trailing_separators(row.text).trim_start()
}

fn has_one_name(layout: &TableLayout) -> bool {
    layout.header.is_some_and(|header| layout.separator.width(header.text) == 1)
}

/// One name heads one column, but a title may head two.
fn one_name_over_commas<'a>(layout: &TableLayout, rows: &[Line<'a>]) -> Ambiguity<'a> {
    let fractions = rows.iter().filter_map(|row| trimmed(row).rsplit(',').next());
    // A program writes a fixed number of decimals, or else ends none in a zero.
    let first_len = fractions.clone().next()?.len();
    let are_like_decimals = fractions.clone().all(|digits| digits.len() == first_len)
        || !fractions.clone().any(|digits| digits.len() > 1 && digits.ends_with('0'));
    let is_one_column = layout.separator == Separator::Comma
        && layout.value_columns.len() == 2
        && layout.labels == 0
        && rows.iter().all(|row| DecimalMark::Comma.read(trimmed(row)).is_some());
    let message = format!(
        "{} is ambiguous: it looks like two columns, and the line above has one name\n  for one column give --decimal-comma, or --separator none if it is in thousands; for two, --separator comma",
        excerpt(trimmed(&rows[0]))
    );
    (has_one_name(layout) && is_one_column && are_like_decimals).then_some((rows[0], message))
}

fn label_ending_in_number<'a>(layout: &TableLayout, rows: &[Line<'a>]) -> Ambiguity<'a> {
    let message = format!(
        "{} is ambiguous: its comma may end the label, or mark decimals\n  give --separator comma, or --decimal-comma",
        excerpt(trimmed(&rows[0]))
    );
    (layout.labels > 0 && rows.iter().all(|&row| layout.may_have_decimal_commas(row)))
        .then_some((rows[0], message))
}

/// Single spaces around nothing, as pandas writes a missing value. Read as one space, they would shift the row.
fn empty_cell_between_spaces<'a>(
    layout: &TableLayout,
    rows: &[Line<'a>],
) -> Option<(Line<'a>, usize)> {
    let header = layout.header.filter(|_| layout.separator == Separator::Space)?.text;
    let gaps = |row: &Line<'a>| row.text.split(' ').map(str::is_empty);
    let fits = |row| {
        gaps(row).count() == header.split(' ').count()
            && !(header.starts_with(' ') && row.text.starts_with(' '))
    };
    let is_strict = !header.split(' ').skip(1).any(str::is_empty)
        && !header.contains('"')
        && rows.iter().all(fits);
    let is_shifted = rows.iter().any(|row| gaps(row).ne(gaps(&rows[0])));
    rows.iter()
        .filter(|row| is_strict && is_shifted && !row.text.contains('"'))
        .find_map(|row| Some((*row, gaps(row).position(|is_empty| is_empty)?)))
}

fn run_of_tabs<'a>(layout: &TableLayout, rows: &[Line<'a>]) -> Ambiguity<'a> {
    let row = rows
        .iter()
        .find(|row| layout.separator == Separator::Space && trimmed(row).contains("\t\t"))?;
    Some((*row, "a run of tabs is read as one; for empty cells, give --separator tab".into()))
}

/// What was read as several columns, and may be one number.
fn split_number<'a>(layout: &TableLayout, rows: &[Line<'a>]) -> Ambiguity<'a> {
    let (symbol, fix) = match layout.separator {
        Separator::Comma => {
            (',', "give --decimal-comma, or --separator none if it is in thousands")
        }
        Separator::Space => (' ', "give --separator none"),
        _ => return None,
    };
    // Such as the 050 of `1,050`, or a column of numbers such as `1.234,56`.
    let is_padded = |cell: &str| cell.len() > 1 && cell.starts_with('0');
    let is_one_column = rows.iter().all(|row| is_number(trimmed(row)));
    let row = rows.iter().find(|row| {
        let (text, has_other_separator) =
            (trimmed(row), row.text.trim_end_matches(' ').ends_with([';', '\t', ',']));
        let is_hinted = is_one_column
            && (has_one_name(layout) || has_other_separator || text.contains(['.', 'e', 'E']));
        text.contains(symbol)
            && is_number(text)
            && (is_hinted || text.split(symbol).skip(1).any(is_padded))
    })?;
    Some((
        *row,
        format!("{} is read as several columns; for one number, {fix}", excerpt(trimmed(row))),
    ))
}

/// What was read as one number, and may be several.
fn joined_numbers<'a>(layout: &TableLayout, rows: &[Line<'a>]) -> Ambiguity<'a> {
    let is_lone_column = layout.value_columns.len() == 1 && layout.labels == 0;
    let other_separator = |cell: &str| match cell.contains(' ') {
        true => {
            (is_lone_column || layout.separator == Separator::Tab || !cell.contains([',', '.']))
                .then_some("space")
        }
        false => (is_lone_column && cell.contains(',')).then_some("comma"),
    };
    rows.iter().find_map(|&row| {
        let mut cells = layout.separator.cells(row.text).skip(layout.labels).take(CELLS_SAMPLED).filter(|cell| !cell.is_quoted && layout.separator != Separator::Space);
        let (cell, other) = cells.find_map(|cell| Some((excerpt(cell.text), other_separator(cell.text)?)))?;
        Some((row, format!("{cell} is read as one number, as with --separator {}; for several, give --separator {other}", layout.separator.name())))
    })
}

/// A first row that counts up, as pandas' default names and years do.
fn numeric_header<'a>(layout: &TableLayout<'a>, rows: &[Line<'a>]) -> Ambiguity<'a> {
    let [first, second] = *rows.first_chunk()?;
    let [names, below] = [first, second].map(|row| {
        layout
            .separator
            .cells(row.text)
            .skip(layout.value_columns.start)
            .take(layout.value_columns.len().min(CELLS_SAMPLED))
    });
    let mut numbers: Vec<i64> =
        names.clone().map(|cell| cell.text.parse().ok()).collect::<Option<_>>()?;
    numbers.sort_unstable();
    let is_run = numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    let has_fractions_below = below.clone().all(|cell| cell.text.contains(['.', ',']));
    let is_set_apart =
        names.clone().all(|cell| cell.is_quoted) && !below.clone().any(|cell| cell.is_quoted);
    // Nothing else tells a pivot table's header from a row with a label.
    let is_over_labels =
        layout.labels > 0 && below.clone().any(|cell| cell.text.contains(['.', ',']));
    let is_like_names = match numbers[..] {
        [only] => only == 0 && has_fractions_below,
        [least, ..] => is_run && (matches!(least, 0 | 1800..2200) || has_fractions_below),
        [] => false,
    };
    let has_names = layout
        .header
        .is_some_and(|header| layout.separator.width(header.text) >= layout.value_columns.len());
    let message = format!(
        "{} is added as a row; if it names the columns, give --skip-lines {}",
        excerpt(trimmed(&first)),
        first.number
    );
    (!has_names && (is_like_names || is_set_apart || is_over_labels)).then_some((first, message))
}

/// A first column that is like an index, where the header does not show it to be one.
fn counting_column<'a>(layout: &TableLayout<'a>, rows: &[Line<'a>]) -> Ambiguity<'a> {
    let column = rows.iter().filter_map(|row| layout.separator.texts(row.text).next());
    let is_quoted_alone = |row: &Line| {
        layout.separator.cells(row.text).take(2).map(|cell| cell.is_quoted).eq([true, false])
    };
    let is_counted = (rows.len() > 2 || has_one_name(layout))
        && (counts_from(0, column.clone()) || counts_from(1, column.clone()));
    let is_short_of_a_name = |header: Line| {
        layout.value_columns.len() > 2
            && layout.separator.width(header.text) + 1 == layout.value_columns.end
            && layout.separator.texts(header.text).take(CELLS_SAMPLED).all(is_name)
    };
    let is_named_index = |header: Line| {
        header
            .words()
            .next()
            .is_some_and(|name| ["index", "idx", "id"].contains(&&*name.to_lowercase()))
    };
    let is_hinted =
        layout.header.is_some_and(|header| is_short_of_a_name(header) || is_named_index(header))
            || rows.iter().all(is_quoted_alone);
    let is_like_index =
        is_counted || (is_hinted && column.clone().all(|cell| cell.parse::<u64>().is_ok()));
    let message = "the first column is added too; if it labels the rows, give --row-labels";
    (layout.value_columns.len() > 1 && is_like_index).then_some((layout.first_row, message.into()))
}

/// Labels that repeat, before a column of integers: it may be the next level of pandas' index.
fn further_label<'a>(layout: &TableLayout<'a>, rows: &[Line<'a>]) -> Ambiguity<'a> {
    let mut seen = HashSet::new();
    let repeats = !rows.iter().all(|row| {
        seen.insert(Vec::from_iter(layout.separator.texts(row.text).take(layout.labels)))
    });
    let is_key = rows
        .iter()
        .all(|&row| layout.values(row).next().is_some_and(|(_, cell)| cell.parse::<i64>().is_ok()));
    let next = layout.labels + 1;
    let message = format!(
        "the labels repeat, and column {next} is added; if it labels the rows too, give --row-labels={next}"
    );
    (repeats && is_key && layout.value_columns.len() > 1).then_some((layout.first_row, message))
}
