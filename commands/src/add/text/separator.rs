//! Works out a file's separator from its numbers.

use super::cells::Separator;
use super::lines::{CELLS_SAMPLED, Line, sample};
use super::number::{DecimalMark, is_number};
use super::options::TextOptions;

/// Lines with numbers among their words that are looked through for one that has only numbers.
const LONGEST_PREAMBLE: usize = 5000;

/// The separator that Excel's `sep=;` line names.
pub fn declared(line: Line) -> Option<Separator> {
    match line.text.trim_matches('"').to_ascii_lowercase().strip_prefix("sep=")?.chars().next()? {
        ',' => Some(Separator::Comma),
        ';' => Some(Separator::Semicolon),
        '\t' => Some(Separator::Tab),
        _ => None,
    }
}

/// Headings are left out of it, since a title may hold any punctuation.
pub fn detect<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    options: &TextOptions,
) -> Separator {
    let with_numbers = lines.clone().filter(|line| line.words().any(is_number));
    let mut rows = sample(with_numbers.clone().take(LONGEST_PREAMBLE).filter(Line::is_numeric));
    if rows.is_empty() {
        rows = sample(with_numbers);
    }
    let above = lines
        .clone()
        .take_while(|line| rows.first().is_some_and(|row| line.number < row.number))
        .last();
    let has_two_names =
        above.is_some_and(|line| line.text.matches(',').count() == 1 && !line.text.contains(", "));
    let rows: Vec<String> = rows.iter().map(|row| outside_quotes(row.text)).collect();
    // What ends a row separates nothing, so it has no say unless it ends them all.
    let inner: Vec<&str> =
        rows.iter().map(|row| Separator::None.trim_trailing_separators(row)).collect();
    let any = |holds: &dyn Fn(&str) -> bool| inner.iter().any(|row| holds(row));

    // Rows such as `100<tab>` and `<tab>200` have their values in different columns.
    let is_staggered = rows.iter().all(|row| row.contains('\t'))
        && any(&|row| row.starts_with('\t'))
        && any(&|row| !row.starts_with('\t'))
        && !any(&|row| row.matches(',').count() > 1);
    let has_bare_tab = |row: &str| row.trim_start().split(",\t").any(|part| part.contains('\t'));
    let has_separating_comma = |row: &str| match options.decimal_comma {
        true => row.split_whitespace().any(|word| word.contains(',') && !is_number(word)),
        false => row.contains(','),
    };
    if any(&|row| row.contains(';')) {
        Separator::Semicolon
    } else if any(&has_bare_tab) || is_staggered {
        // After a row's label, a run of tabs is an empty column.
        let has_labels = any(&|row| row.starts_with('"') && !row[1..].contains('"'))
            || (sample(lines).iter().any(|line| line.text.starts_with('\t'))
                && any(&|row| !row.starts_with('\t')));
        if are_tabs_for_alignment(&inner, has_labels) { Separator::Space } else { Separator::Tab }
    } else if let Some(edge) = after_one_column(&rows, &inner, has_two_names) {
        edge
    } else if any(&has_separating_comma) {
        Separator::Comma
    } else {
        Separator::Space
    }
}

/// Each quoted cell shrinks to one quote.
fn outside_quotes(text: &str) -> String {
    let mut parts = text.split('"').step_by(2);
    let first = parts.next().unwrap_or_default().to_string();
    parts.fold(first, |all, part| all + "\"" + part)
}

/// Tabs that only line up columns come in runs, or beside spaces.
fn are_tabs_for_alignment(rows: &[&str], has_labels: bool) -> bool {
    let is_several_numbers = |cell: &str| {
        cell.contains(' ')
            && !is_number(cell.trim())
            && cell.split_whitespace().all(|word| is_number(word) || word == "\"")
    };
    let is_beside_spaces =
        rows.iter().any(|row| row.trim().split('\t').take(CELLS_SAMPLED).any(is_several_numbers));
    let width = |row: &str| row.split_whitespace().count();
    let is_even = rows.len() > 1 && rows.windows(2).all(|pair| width(pair[0]) == width(pair[1]));
    // Runs that differ from row to row may be empty cells.
    let are_alike = |pair: &[&str]| {
        pair[0].split('\t').map(str::is_empty).eq(pair[1].split('\t').map(str::is_empty))
    };
    let has_runs =
        rows.iter().all(|row| row.trim().contains("\t\t")) && rows.windows(2).all(are_alike);
    let mixes = rows.iter().any(|row| !row.contains('\t') && row.trim().contains(' '));
    is_beside_spaces || (is_even && ((has_runs && !has_labels) || mixes))
}

/// The separator that ends every row, where a spreadsheet has saved one column and an empty one beside it.
///
/// It never joins `1 200` or `1,200` into one number. Only a comma that must mark decimals is kept in a cell.
fn after_one_column(rows: &[String], inner: &[&str], has_two_names: bool) -> Option<Separator> {
    let ends_all = |edge: &Separator| {
        rows.iter().all(|row| row.trim_end_matches(' ').ends_with(char::from(edge.byte())))
    };
    let edge =
        [Separator::Semicolon, Separator::Tab, Separator::Comma].into_iter().find(ends_all)?;
    let mut cells = inner.iter().map(|row| row.trim());
    let has_decimal_commas = edge != Separator::Comma
        && !has_two_names
        && rows.len() > 1
        && cells.clone().all(|cell| DecimalMark::Comma.read(cell).is_some())
        && cells.clone().any(|cell| cell.contains(',') && DecimalMark::Point.read(cell).is_none());
    // In a single row it may be a stray, which must not cast doubt on a decimal point.
    let is_plain =
        !cells.any(|cell| cell.contains([' ', ',']) || (rows.len() == 1 && cell.contains('.')));
    (!rows.is_empty() && (has_decimal_commas || is_plain)).then_some(edge)
}
