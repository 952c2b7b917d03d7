//! Finds every way to read one file.

use super::cells::Separator;
use super::columns::Names;
use super::errors::{Fault, location};
use super::layout::Layout;
use super::lines::{Lines, is_comment, is_numeric, words};
use super::number::DecimalMark::{self, Comma, Point};
use super::number::is_name;
use super::rows::Parser;
use super::table::Table;
use crate::add::excerpt::excerpt;
use crate::shared::{Progress, bad_input};
use anyhow::Result;
use memchr::memchr;

/// The first row must be among so many lines, not counting comments and blank ones.
const LINES_SAMPLED: usize = 200;
const BYTES_SAMPLED: usize = 1 << 20;

/// What the user may say, where the files leave it open.
#[derive(Default)]
pub struct TextOptions {
    pub mark: Option<DecimalMark>,
    pub separator: Option<Separator>,
    pub skip_lines: Option<usize>,
    /// How many of the first columns label the rows.
    pub row_labels: Option<usize>,
}

pub(super) struct Reading {
    pub separator: Separator,
    /// `None` if both marks give these values.
    pub mark: Option<DecimalMark>,
    pub table: Table,
    /// What it makes of the line in doubt.
    pub example: String,
    fit: u8,
}

/// The readings under which a whole file is a table of numbers. Each gives other values, and there is at least one.
pub struct Readings {
    pub(super) all: Vec<Reading>,
    /// The first line on which they differ, as messages name it.
    pub(super) in_doubt: String,
}

impl Readings {
    pub fn of(
        name: &str,
        text: &str,
        options: &TextOptions,
        progress: &dyn Progress,
    ) -> Result<Self> {
        // DOS ends a file with Ctrl-Z.
        let text = text.trim_end_matches(['\r', '\n']).strip_suffix('\x1a').unwrap_or(text);
        let (whole, skipped) = (Lines { number: 1, text }, options.skip_lines.unwrap_or(0));
        let is_first = |it: &Separator| {
            text.strip_prefix("sep=").is_some_and(|rest| rest.bytes().next() == Some(*it as u8))
        };
        let declared = Separator::ALL.into_iter().find(is_first);
        let skipped = skipped.max(declared.is_some().into());
        let start: usize = text.split_inclusive('\n').take(skipped).map(str::len).sum();
        let rest = Lines { number: skipped.saturating_add(1), text: &text[start..] };
        let (mut sample, mut bytes) = (Vec::new(), 0);
        let could_be_row = |line: &Lines| {
            !is_comment(line.text)
                || options.row_labels > Some(0) && words(line.text).last().is_some_and(is_numeric)
        };
        for line in rest.filled().filter(could_be_row).take(LINES_SAMPLED) {
            // A single column's empty row, between its title and its header.
            sample
                .pop_if(|last: &mut Lines| last.text.trim() == "\"\"" && is_name(line.text.trim()));
            sample.push(line);
            bytes += line.text.len();
            if bytes > BYTES_SAMPLED && sample.len() > 2 {
                break;
            }
        }

        let (mut all, mut faults, mut layouts) = (Vec::<Reading>::new(), Vec::new(), Vec::new());
        let asked = options.separator.or(declared);
        for separator in
            Separator::ALL.into_iter().filter(|&it| asked.is_none_or(|asked| asked == it))
        {
            let Some(layout) = Layout::find(&sample, separator, options.row_labels) else {
                continue;
            };
            let body = layout.end_of_heading.map_or(rest, |line| line.rest_of(text));
            let has = |byte| memchr(byte, body.text.as_bytes()).is_some();
            if asked.is_none() && separator != Separator::None && !has(separator as u8)
                || !layout.is_value.contains(&true)
            {
                continue;
            }
            // One column would take as its heading what is a spoiled row of several.
            let hides_row = faults
                .iter()
                .any(|(_, fault): &(_, Fault)| fault.place[0] < layout.first_row.number);
            let is_done = !all.is_empty()
                && layouts.iter().all(|(it, _): &(Layout, _)| it.is_value.len() == 1);
            if separator == Separator::None && (is_done || hides_row && options.mark != Some(Comma))
            {
                continue;
            }
            let has_mark = has(b'.') || has(b',') && (separator != Separator::Comma || has(b'"'));
            for &mark in &[Point, Comma][..1 + usize::from(has_mark)] {
                let shown = has_mark.then_some(mark);
                match Table::read(name, &layout, mark, body, progress)? {
                    Err(fault) => faults.push((layout.fit, fault)),
                    Ok(table) => match all.iter_mut().find(|it| it.table.has_values_of(&table)) {
                        Some(same) => {
                            (same.mark, same.fit) =
                                (same.mark.filter(|_| same.mark == shown), same.fit.max(layout.fit))
                        }
                        None => {
                            let table = described(table, name, &layout, whole, options);
                            all.push(Reading {
                                separator,
                                mark: shown,
                                table,
                                example: String::new(),
                                fit: layout.fit,
                            });
                        }
                    },
                }
            }
            layouts.push((layout, body));
        }

        if options.mark == Some(Comma) && all.iter().any(|it| it.mark == Some(Comma)) {
            all.retain(|it| it.mark == Some(Comma));
        } else {
            // A header's width counts even where a row further down is spoiled.
            let fits = all
                .iter()
                .map(|it| it.fit)
                .chain(faults.iter().map(|&(fit, _)| fit).filter(|&fit| fit == 2));
            let best = fits.max().unwrap_or(0);
            all.retain(|it| it.fit == best);
        }
        if options.mark == Some(Point) && all.iter().any(|it| it.mark != Some(Comma)) {
            all.retain(|it| it.mark != Some(Comma));
        }
        if all.is_empty() {
            let furthest =
                faults.into_iter().rev().max_by_key(|(fit, fault)| (*fit == 2, fault.place));
            let table = without_rows(name, furthest.map(|(_, fault)| fault), &sample, options)?;
            all.push(Reading {
                separator: Separator::None,
                mark: None,
                table,
                example: String::new(),
                fit: 0,
            });
        }
        Ok(Self { in_doubt: first_doubt(name, &mut all, &layouts), all })
    }
}

/// Adds the columns' names, and says what is left out.
fn described(
    mut table: Table,
    name: &str,
    layout: &Layout,
    whole: Lines,
    options: &TextOptions,
) -> Table {
    let end =
        layout.header.unwrap_or(layout.first_row).number + usize::from(layout.header.is_some());
    let mut heading = whole.filled().take_while(|line| line.number < end);
    if let Some(first) = heading.next() {
        let last = heading.last().unwrap_or(first);
        let [from, to] = [first, last].map(|line| excerpt(line.text.trim()));
        table.notices.push(match [first.number, last.number] {
            [first, last] if first == last => {
                format!("{name}: skipped line {first} as a heading: {from}")
            }
            [first, last] => {
                format!("{name}: skipped lines {first} to {last} as a heading: {from} to {to}")
            }
        });
        table.names = Names::of(last, layout, options.skip_lines >= Some(last.number));
    }
    let (first, count) = (table.comments().find(|&line| line > end), table.comments().count());
    table.notices.extend(
        first.map(|it| format!("{name}: skipped comments, {count} in all, from line {it}")),
    );
    let label = table.labels().next().map(excerpt);
    if let Some(first) = label {
        let which = if layout.labels == 1 {
            "column 1".into()
        } else {
            format!("columns 1 to {}", layout.labels)
        };
        table
            .notices
            .push(format!("{name}: left out {which} as row labels, which start with {first}"));
    }
    table.is_whole_file = table.notices.is_empty();
    if layout.has_counter {
        table.notices.push(format!(
            "{name}: column 1 counts up, and is added; if it labels the rows, give --row-labels"
        ));
    }
    table.rising = layout
        .rising
        .clone()
        .filter(|_| options.skip_lines.is_none())
        .map(|row| (layout.first_row.number, row));
    table
}

fn without_rows(
    name: &str,
    fault: Option<Fault>,
    sample: &[Lines],
    options: &TextOptions,
) -> Result<Table> {
    if let Some(fault) = fault {
        return Err(bad_input!("{}", fault.message));
    }
    match (sample.first(), options.skip_lines) {
        (Some(_), _) if options.row_labels > Some(0) => {
            Err(bad_input!("--row-labels leaves no numbers in {name}"))
        }
        (Some(&line), _) => Err(bad_input!(
            "{} is not a number, and no row of numbers is among the first {LINES_SAMPLED} lines\n  \
             separate columns by commas, semicolons, tabs or spaces; for a longer heading, give --skip-lines",
            location(name, line, 0, line.text.trim())
        )),
        (None, Some(count @ 1..)) => {
            Err(bad_input!("--skip-lines {count} leaves no numbers in {name}"))
        }
        (None, _) => Ok(Table {
            notices: vec![format!("{name} holds no numbers, so it is an empty array")],
            ..Table::default()
        }),
    }
}

/// Also sets each reading's example.
fn first_doubt(name: &str, all: &mut [Reading], layouts: &[(Layout, Lines)]) -> String {
    let layout_of = |reading: &Reading| {
        layouts.iter().find(|(layout, _)| layout.separator == reading.separator)
    };
    let Some(&(_, body)) = all.get(1).and_then(layout_of) else { return String::new() };
    let parser_of =
        |reading| Some(Parser::new(name, &layout_of(reading)?.0, reading.mark.unwrap_or(Point)));
    let mut parsers = Vec::from_iter(all.iter().filter_map(parser_of));
    for line in body.filled().filter(|line| line.text.contains([',', '.', ' ', ';', '\t'])) {
        let shown = |parser: &mut Parser| {
            parser.parse(line).map_or("a heading".into(), |chunk| chunk.values.to_string())
        };
        let examples = Vec::from_iter(parsers.iter_mut().map(shown));
        if examples.iter().any(|example| *example != examples[0]) {
            all.iter_mut().zip(examples).for_each(|(reading, example)| reading.example = example);
            return format!("{name}, line {}: {}", line.number, excerpt(line.text.trim()));
        }
    }
    name.into()
}
