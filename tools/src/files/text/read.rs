//! Takes a file through the steps, and notes what was skipped.

use super::lines::{self, Line, Splitter};
use super::options::TextOptions;
use super::place::Place;
use super::table::{self, Table};
use super::{decode, dialect, heading};
use crate::files::excerpt::excerpt;
use crate::problem::bad_input;
use crate::progress::Progress;
use anyhow::Result;
use std::io::Read;

pub fn read(
    name: &str,
    source: impl Read,
    options: &TextOptions,
    notices: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<Table> {
    let text = decode::read(name, source)?;
    let all = lines::lines(&text);
    let candidates =
        all.clone().filter(|line| line.number > options.skip_lines && !line.is_comment);
    let separator = (options.separator)
        .or_else(|| dialect::declared_separator(all.clone().next()?))
        .unwrap_or_else(|| dialect::separator(candidates.clone(), options));
    let mut splitter = Splitter::new(separator);

    let Some(first_row) = heading::first_row(candidates.clone(), &mut splitter) else {
        if let Some(line) =
            candidates.clone().find(|line| line.text.contains(char::is_alphanumeric))
        {
            let place = Place::new(name, line, 0, line.text.trim());
            return Err(bad_input!("{place} is not a number, and the file holds none"));
        }
        if options.skip_lines > 0 {
            return Err(bad_input!(
                "--skip-lines {} leaves no numbers in {name}",
                options.skip_lines
            ));
        }
        notices.push(format!("{name} holds no numbers, so it is an empty array"));
        return Ok(Table::empty());
    };
    let (is_heading, has_content) = (
        |line: &Line| line.number < first_row,
        |line: &Line| {
            line.is_comment
                || line.text.contains(|c: char| !c.is_whitespace() && !",;\"".contains(c))
        },
    );
    notices.extend(skipped(
        name,
        &text,
        all.clone().take_while(is_heading).filter(has_content),
        ["a heading"; 2],
    ));
    if text.contains('#') {
        if let Some(line) = all.clone().skip_while(is_heading).find(|line| line.is_hashes) {
            let place = Place::new(name, line, 0, "#####");
            return Err(bad_input!(
                "{place} is not a number\n  a spreadsheet shows that for a number too wide for its column"
            ));
        }
        notices.extend(skipped(
            name,
            &text,
            all.skip_while(is_heading).filter(|line| line.is_comment),
            ["a comment", "comments"],
        ));
    }

    let rows = candidates.clone().skip_while(is_heading);
    let (mark, mark_reason) = dialect::mark(name, rows.clone(), &mut splitter, options, notices)?;
    let last_line = text.bytes().filter(|&byte| byte == b'\n').count() + 1;
    let table = table::Reader {
        name,
        rows: rows.clone(),
        last_line,
        splitter,
        mark,
        mark_reason,
        progress,
    }
    .read()?;
    if options.separator.is_none() {
        let header = candidates.take_while(is_heading).last();
        let has_one_name = header.is_some_and(|line| !line.text.contains([',', ' ']));
        notices.extend(dialect::other_reading(name, rows, separator, has_one_name));
    }
    Ok(table)
}

fn skipped<'a>(
    name: &str,
    text: &str,
    mut lines: impl Iterator<Item = Line<'a>>,
    [one, several]: [&str; 2],
) -> Option<String> {
    let first = lines.next()?.number;
    let (count, last) = lines.fold((1, first), |(count, _), line| (count + 1, line.number));
    let quote = |number: usize| Some(excerpt(text.split('\n').nth(number - 1)?.trim()));
    let (from, to) = (quote(first)?, quote(last)?);
    Some(match count {
        1 => format!("{name}: skipped line {first} as {one}: {from}"),
        _ if count == last - first + 1 => {
            format!("{name}: skipped lines {first} to {last} as {several}: {from} to {to}")
        }
        _ => format!(
            "{name}: skipped {count} lines between {first} and {last} as {several}: {from} to {to}"
        ),
    })
}
