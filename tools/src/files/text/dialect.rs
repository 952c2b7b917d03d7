//! Works out a file's separator and decimal mark from its numbers.

use super::lines::{Line, Separator, Splitter};
use super::number::{Mark, is_number};
use super::options::TextOptions;
use super::place::Place;
use crate::files::excerpt::excerpt;
use crate::problem::bad_input;
use anyhow::Result;

const LINES_SAMPLED: usize = 1000;

/// The separator that Excel's `sep=;` line names.
pub fn declared_separator(line: Line) -> Option<Separator> {
    match line.text.trim_matches('"').to_ascii_lowercase().strip_prefix("sep=")?.chars().next()? {
        ',' => Some(Separator::Comma),
        ';' => Some(Separator::Semicolon),
        '\t' => Some(Separator::Tab),
        _ => None,
    }
}

/// Headings are left out of it, since a title may hold any punctuation.
pub fn separator<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    options: &TextOptions,
) -> Separator {
    let words = |line: &Line<'a>| {
        line.text.split([',', ';', '\t', ' ', '"']).filter(|word| !word.is_empty())
    };
    let has_number = |line: &Line<'a>| words(line).any(is_number);
    let is_numeric = |line: &Line<'a>| has_number(line) && words(line).all(is_number);
    let mut sample: Vec<Line> = lines.clone().filter(is_numeric).take(LINES_SAMPLED).collect();
    if sample.is_empty() {
        sample = lines.filter(has_number).take(LINES_SAMPLED).collect();
    }
    // Each quoted cell shrinks to one quote.
    let outside = |line: &Line| line.text.split('"').step_by(2).collect::<Vec<_>>().join("\"");
    let sample: Vec<String> = sample.iter().map(outside).collect();
    let any = |holds: &dyn Fn(&str) -> bool| sample.iter().any(|line| holds(line));

    let has_bare_tab = |line: &str| line.replace(",\t", ",").trim().contains('\t');
    let is_all_tabbed = sample.len() > 1 && sample.iter().all(|line| line.ends_with('\t'));
    // Rows such as `100<tab>` and `<tab>200` have their values in different columns.
    let is_staggered = sample.iter().all(|line| line.contains('\t'))
        && any(&|line| line.starts_with('\t'))
        && any(&|line| !line.starts_with('\t'));
    let has_edge_tabs =
        (is_all_tabbed || is_staggered) && !any(&|line| line.matches(',').count() > 1);
    if any(&|line| line.contains(';')) {
        Separator::Semicolon
    } else if any(&has_bare_tab) || has_edge_tabs {
        // Tabs that only line up columns come in runs, or beside spaces.
        let is_alignment = |line: &str| {
            line.trim().split('\t').any(|cell| cell.contains(' ') && !is_number(cell.trim()))
        };
        let widths = |line: &String| line.split_whitespace().count();
        let is_even =
            sample.len() > 1 && sample.iter().all(|line| widths(line) == widths(&sample[0]));
        // Runs that differ from row to row may be empty cells.
        let gaps = |line: &str| line.trim_end().split('\t').map(str::is_empty).collect::<Vec<_>>();
        let has_runs = (sample.iter())
            .all(|line| line.trim().contains("\t\t") && gaps(line) == gaps(&sample[0]));
        let mixes = any(&|line| !line.contains('\t') && line.trim().contains(' '));
        if any(&is_alignment) || (is_even && (has_runs || mixes)) {
            Separator::Space
        } else {
            Separator::Tab
        }
    } else if any(&|line| match options.decimal_comma {
        true => line.split_whitespace().any(|word| word.contains(',') && !is_number(word)),
        false => line.contains(','),
    }) {
        Separator::Comma
    } else {
        Separator::Space
    }
}

/// The decimal mark of the data rows, and what settled it, to follow "as".
pub fn mark<'a>(
    name: &str,
    rows: impl Iterator<Item = Line<'a>>,
    splitter: &mut Splitter,
    options: &TextOptions,
    notices: &mut Vec<String>,
) -> Result<(Mark, String)> {
    if options.decimal_point {
        return Ok((Mark::Point, "--decimal-point says".into()));
    }
    let separator = splitter.separator;
    // The first cell such as 1.234, and the first such as 1,234.
    let mut doubtful: [Option<Place>; 2] = [None, None];
    let mut shows_point = None;
    for row in rows.filter(|row| row.text.contains(['.', ','])) {
        for (column, cell) in splitter.cells(row.text).into_iter().enumerate() {
            let place = || Place::new(name, row, column, cell);
            match [Mark::Point, Mark::Comma]
                .map(|mark| cell.contains(['.', ',']) && mark.read(cell).is_some())
            {
                [true, true] => {
                    _ = doubtful[usize::from(cell.contains(','))].get_or_insert_with(place)
                }
                [false, true] => return Ok((Mark::Comma, format!("line {} shows", row.number))),
                [true, false] => _ = shows_point.get_or_insert(row.number),
                [false, false] => {}
            }
        }
        if shows_point.is_some() && !options.decimal_comma {
            break;
        }
    }
    let shown = |line| (Mark::Point, format!("line {line} shows"));
    let guess = match (shows_point, &doubtful, separator) {
        // The flag may be meant for the other input.
        (Some(line), [_, None], _) => return Ok(shown(line)),
        (_, [with_point, _], _) if options.decimal_comma => {
            notices.extend(with_point.iter().map(|place| {
                format!("{place} and its like are read as thousands, as --decimal-comma says")
            }));
            return Ok((Mark::Comma, "--decimal-comma says".into()));
        }
        (Some(line), ..) => return Ok(shown(line)),
        (_, [None, Some(place)], Separator::Semicolon) => (Mark::Comma, place, "decimal commas"),
        (_, [Some(place), _], Separator::Semicolon)
        | (_, [Some(_), Some(place)], _)
        | (_, [_, Some(place)], Separator::Tab) => {
            return Err(bad_input!(
                "{place} is ambiguous: no number in the file shows whether that marks decimals or thousands\n  give --decimal-point or --decimal-comma"
            ));
        }
        (_, [None, Some(place)], _) => (Mark::Point, place, "thousands separators"),
        (_, [_, None], _) => return Ok((Mark::Point, "is usual".into())),
    };
    let (mark, place, reading) = guess;
    let other = mark.other().name();
    notices.push(format!(
        "{place} and its like are read as having {reading}; --decimal-{other} says otherwise"
    ));
    Ok((mark, "is usual".into()))
}

/// A notice where the rows hint at another separator than the one that was chosen.
pub fn other_reading<'a>(
    name: &str,
    rows: impl Iterator<Item = Line<'a>>,
    separator: Separator,
    has_one_name: bool,
) -> Option<String> {
    let sample: Vec<_> =
        rows.take(LINES_SAMPLED).map(|row| (row.number, row.text.trim())).collect();
    let (symbol, fix) = match separator {
        Separator::Comma => {
            (',', "give --decimal-comma, or --separator none if it is in thousands")
        }
        Separator::Space => (' ', "give --separator none"),
        _ => return None,
    };
    if let Some((line, _)) = sample.iter().find(|(_, text)| symbol == ' ' && text.contains("\t\t"))
    {
        return Some(format!(
            "{name}, line {line}: a run of tabs is read as one; for empty cells, give --separator tab"
        ));
    }
    // Such as the 050 of `1,050`, or a column of numbers such as `1.234,56`.
    let is_padded = |cell: &str| cell.len() > 1 && cell.starts_with('0');
    let is_one_column = sample.iter().all(|(_, text)| is_number(text));
    let (line, text) = sample.iter().find(|(_, text)| {
        let is_hinted = is_one_column && (has_one_name || text.contains(['.', 'e', 'E']));
        text.contains(symbol)
            && is_number(text)
            && (is_hinted || text.split(symbol).skip(1).any(is_padded))
    })?;
    let text = excerpt(text);
    Some(format!("{name}, line {line}: {text} is read as several columns; for one number, {fix}"))
}
